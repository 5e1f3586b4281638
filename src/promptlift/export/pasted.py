"""The forms to paste anywhere: one text, or a list of chat messages."""

from promptlift.data.example import to_json
from promptlift.errors import PromptliftError
from promptlift.export.arm import Files, json_file
from promptlift.export.prompt import ExportedPrompt
from promptlift.models import Message
from promptlift.programs import from_prompt
from promptlift.programs.prompts import INPUT_TURN
from promptlift.programs.render import build_messages, fill

TOOLS_FILE = "tools.json"


def as_prompt_file(exported: ExportedPrompt) -> Files:
    first, *rest = open_messages(exported, "text")
    is_system_prompt = first["role"] == "system" and rest == [INPUT_TURN]
    if rest and not is_system_prompt:
        what = "its demos are" if exported.stage.demos else "it is"
        exported.refuse("text", f"{what} sent as several chat messages, not one text", "messages")
    exported.notes.append(
        "Send prompt.txt as the system message, and the input as the user message."
        if is_system_prompt
        else "Fill the placeholders of prompt.txt, and send it as the user message."
    )
    return pasteable(exported, "prompt.txt", first["content"])


def as_messages(exported: ExportedPrompt) -> Files:
    messages = open_messages(exported, "messages")
    exported.notes.append("Fill the placeholders in messages.json, and send the list as it is.")
    return pasteable(exported, "messages.json", json_file(messages))


def open_messages(exported: ExportedPrompt, form: str) -> list[Message]:
    """The messages with their placeholders open, if filling those gives what was measured."""
    exported.require_one_call(form)
    if exported.stage.retrieve:
        exported.refuse(form, "it picks the demos for each input from a pool", "python")
    if exported.stage.spans:
        exported.refuse(form, "code builds its answer schema from each input", "python")
    if exported.tools_vary:
        exported.refuse(form, "each row brings its own tools", "python")
    messages = build_messages(vars(exported.stage), {})
    for row, request in zip(exported.dataset, exported.requests, strict=True):
        values = row.values
        if not all(isinstance(values.get(name, ""), str) for name in exported.stage.placeholders):
            why = "a conversation or an image cannot be filled into a placeholder as text"
            exported.refuse(form, why, "python")
        if [filled(message, values) for message in messages] != request.messages:
            exported.refuse(form, "a demo holds text that would be read as a placeholder", "python")
    return messages


def filled(message: Message, values: dict[str, str]) -> Message:
    content = message["content"]
    return message | {"content": fill(content, values)} if isinstance(content, str) else message


def pasteable(exported: ExportedPrompt, name: str, text: str) -> Files:
    files, request, inputs = {name: text}, exported.general_request, exported.program.inputs
    if len(inputs) > 1 and "input" in exported.stage.placeholders:
        exported.notes.append(
            f"The input is a line `name: text` for each of {', '.join(inputs)} that is not empty."
        )
    exported.note_what_callers_must_do()
    if request.tools:
        files[TOOLS_FILE] = json_file(request.tools)
        exported.notes.append(f"Offer the model the tools in {TOOLS_FILE}, as --tools does.")
    exported.notes.append(f"{measured_at(exported)} The .md file beside it has these settings.")
    if not loads_back(exported, text):
        exported.notes.append(
            f"`--prompt {name}` would read it otherwise. To measure it again, use --to dspy."
        )
    return files


def measured_at(exported: ExportedPrompt) -> str:
    request = exported.general_request
    sent = exported.settings(request)
    temperature = sent.get("options", sent).get("temperature")
    at = "the model's own temperature" if temperature is None else f"temperature {temperature:g}"
    params = "".join(
        f", {name}={to_json(value)}" for name, value in exported.program.params.items()
    )
    has_schema = request.schema and not exported.arm.unconstrained
    schema = ", and the answer schema" if has_schema else ""
    return (
        f"It was measured at {at}, with a limit of {request.token_limit:,} tokens{params}{schema}."
    )


def loads_back(exported: ExportedPrompt, text: str) -> bool:
    try:
        [stage] = from_prompt(text, exported.dataset).stages.values()
    except PromptliftError:
        return False
    is_same = build_messages(vars(stage), {}) == build_messages(vars(exported.stage), {})
    return is_same and "\r" not in text  # Reading a file turns its line ends into \n.
