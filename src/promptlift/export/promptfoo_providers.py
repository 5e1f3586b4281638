"""Which of promptfoo's providers sends a run's requests unchanged, and with what config."""

import json
import re
from typing import Any, NamedTuple

from promptlift.data import Dataset
from promptlift.export.prompt import ExportedPrompt
from promptlift.grading import GRADERS
from promptlift.models import Message
from promptlift.models.compatible import KEY_VARIABLE
from promptlift.models.services import SERVICES, direct_address

Config = dict[str, Any]

CHAT_SETTINGS = ("temperature", "max_tokens", "response_format")
OLLAMA_OPTIONS = ("temperature", "seed", "num_predict", "num_ctx")
REWORDED_NAME = re.compile(r"(^|/)(ft:)?gpt-[6-9]|audio")
"""promptfoo has rules of its own for the requests to a model with such a name."""
REASONING_NAME = re.compile(r"(^|/)(ft:)?(o[134]|gpt-5)")
"""promptfoo drops the temperature and `max_tokens` of a model with such a name."""
REWRITTEN = re.compile(r'\{[{%#]|#\}|file://|"\$ref"|"\d+":')
"""What promptfoo expands wherever it stands in a config, and the keys that JavaScript reorders."""


class Choice(NamedTuple):
    provider: Config
    row_options: list[Config]
    chats: list[list[Message]]
    """Each row's messages, in the form that the provider takes."""


def choose_provider(exported: ExportedPrompt) -> Choice:
    settings = [exported.body(request) for request in exported.requests]
    chats = [body.pop("messages") for body in settings]
    first, no_options = settings[0], [Config() for _ in settings]
    if obstacle := obstacle_to_own_provider(exported, settings):
        exported.notes.append(f"Calls go through promptlift, as a Python provider: {obstacle}.")
        request = exported.requests[0]
        config = {"temperature": request.temperature, "max_tokens": request.max_tokens}
        if exported.arm.model.kind == "embedded":
            config["workers"] = 1  # Each would load the model.
        chats = [request.messages for request in exported.requests]
        return Choice({"id": "file://hooks.py", "config": config}, no_options, chats)
    if exported.arm.model.kind == "ollama":
        return Choice(ollama_provider(exported, first), no_options, chats)
    if all(each == first for each in settings):
        return Choice(chat_provider(exported, first), no_options, chats)
    shared = {
        name: value for name, value in first.items() if all(s.get(name) == value for s in settings)
    }
    return Choice(chat_provider(exported, shared), list(map(chat_config, settings)), chats)


def obstacle_to_own_provider(exported: ExportedPrompt, settings: list[Config]) -> str | None:
    """Why promptfoo's own provider would send another request, or lead to another score."""
    model, first = exported.arm.model, settings[0]
    if model.kind == "embedded":
        return "the model runs inside it"
    if model.kind == "dspy":
        return "the model was a dspy.LM, and DSPy words its requests"
    if model.kind == "hosted" and not direct_address(model.name):
        return "promptfoo words its requests to this service in another way"
    if REWRITTEN.search(json.dumps(settings)):
        return "promptfoo would rewrite references, braces or numeric keys in the settings"
    if model.kind == "ollama":
        differ = any(each != first for each in settings)
        return "promptfoo's own takes no schema or tools by row" if differ else None
    if REASONING_NAME.search(model.name) and "max_tokens" in first:
        return "promptfoo's own would drop this model's token limit"
    if REWORDED_NAME.search(model.name):
        return "promptfoo's own would change this model's settings"
    is_openai = model.kind == "hosted" and model.name.startswith("openai/")
    if not is_openai and any("tools" in each for each in settings):
        return "promptfoo's own drops the tool calls of a reply that shows its reasoning"
    formats = (each.get("response_format", {}) for each in settings)
    schemas = [each["json_schema"].get("schema", {}) for each in formats if "json_schema" in each]
    is_scalar = any(schema.get("type") not in ("object", "array") for schema in schemas)
    if is_scalar or (schemas and scores_spelling(exported.dataset)):
        return "promptfoo's own parses a JSON reply, and the graders need it as it was written"
    return None


def scores_spelling(dataset: Dataset) -> bool:
    """Whether a grader that decides a row's quality may read the reply's very characters."""
    if not dataset.graders_in_use <= GRADERS.keys():
        return True
    graders = [*map(dataset.scorer.headline_of, dataset), *map(dataset.grader, dataset.task.gates)]
    return any(grader and grader.reads_spelling for grader in graders)


def chat_provider(exported: ExportedPrompt, settings: Config) -> Config:
    model, name = exported.arm.model, exported.arm.model.name
    if model.kind == "hosted":
        host, _, name = name.partition("/")
        address = SERVICES[host].chat_address
        key: Config = {"apiKeyEnvar": f"{SERVICES[host].stems[0]}_API_KEY"}
    else:
        address, key = "", {"apiKeyRequired": False}
        if exported.run.job.send_key:
            key["apiKeyEnvar"] = KEY_VARIABLE
    config = {
        "apiBaseUrl": model.base_url or address,
        **key,
        "useDefaultApiKey": False,  # Or OpenAI's key would go to any server.
        "omitDefaults": True,
        "showThinking": False,
    }
    return {"id": f"openai:chat:{name}", "config": config | chat_config(settings)}


def chat_config(settings: Config) -> Config:
    fields = {field: value for field, value in settings.items() if field != "model"}
    # Only `passthrough` gets every other setting, and these too, to every model.
    named = pop_named(fields, CHAT_SETTINGS if "max_tokens" in fields else ())
    return named | {"passthrough": fields} if fields else named


def ollama_provider(exported: ExportedPrompt, settings: Config) -> Config:
    fields = {**settings, "options": dict(settings["options"])}
    name = fields.pop("model")
    named = pop_named(fields["options"], OLLAMA_OPTIONS) | pop_named(fields, ("think", "format"))
    return {
        "id": f"ollama:chat:{name}",
        "env": {"OLLAMA_BASE_URL": exported.arm.model.base_url},
        "config": {**named, "showThinking": False, "passthrough": fields},
    }


def pop_named(fields: Config, names: tuple[str, ...]) -> Config:
    return {name: fields.pop(name) for name in names if name in fields}
