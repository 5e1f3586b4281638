"""The forms to paste anywhere: one text, or a list of chat messages."""

from promptlift.errors import PromptliftError
from promptlift.export.arm import ExportedArm, Files, json_file
from promptlift.programs import from_prompt
from promptlift.programs.prompts import INPUT_TURN
from promptlift.programs.render import build_messages, fill


def as_prompt_file(exported: ExportedArm) -> Files:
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


def as_messages(exported: ExportedArm) -> Files:
    messages = open_messages(exported, "messages")
    exported.notes.append("Fill the placeholders in messages.json, and send the list as it is.")
    return pasteable(exported, "messages.json", json_file(messages))


def open_messages(exported: ExportedArm, form: str) -> list[dict[str, str]]:
    """The messages with their placeholders open, if filling those gives what was measured."""
    exported.require_one_call(form)
    if exported.stage.retrieve:
        exported.refuse(form, "it picks the demos for each input from a pool", "python")
    if exported.stage.spans:
        exported.refuse(form, "code builds its answer schema from each input", "python")
    messages = build_messages(vars(exported.stage), {})
    for row, request in zip(exported.dataset, exported.requests, strict=True):
        filled = [{**turn, "content": fill(turn["content"], row.values)} for turn in messages]
        if filled != request.messages:
            exported.refuse(form, "a demo holds text that would be read as a placeholder", "python")
    return messages


def pasteable(exported: ExportedArm, name: str, text: str) -> Files:
    exported.note_what_callers_must_do()
    request = exported.general_request
    schema = ", and the answer schema" if request.schema and not exported.arm.unconstrained else ""
    exported.notes.append(
        f"It was measured at temperature {request.temperature:g}, with a limit of "
        f"{request.max_tokens:,} tokens{schema}. The .md file beside it has these settings."
    )
    if not loads_back(exported, text):
        exported.notes.append(
            f"`--prompt {name}` would read it otherwise. To measure it again, use --to dspy."
        )
    return {name: text}


def loads_back(exported: ExportedArm, text: str) -> bool:
    try:
        [stage] = from_prompt(text, exported.dataset).stages.values()
    except PromptliftError:
        return False
    is_same = build_messages(vars(stage), {}) == build_messages(vars(exported.stage), {})
    return is_same and "\r" not in text  # Reading a file turns its line ends into \n.
