"""Which of promptfoo's providers sends a run's requests unchanged, and with what config."""

import json
import re
from typing import Any

from promptlift.data import Dataset
from promptlift.export.arm import ExportedArm
from promptlift.grading import GRADERS, headline
from promptlift.models.compatible import KEY_VARIABLE
from promptlift.models.services import SERVICES, direct_address

Config = dict[str, Any]

REASONING_NAME = re.compile(r"(^|/)(ft:)?(o[134]|gpt-[5-9])")
"""promptfoo drops the temperature and `max_tokens` of a model with such a name."""
REWRITTEN = re.compile(r'\{[{%#]|#\}|file://|"\$ref"|"\d+":')
"""What promptfoo expands wherever it stands in a config, and the keys that JavaScript reorders."""


def choose_provider(exported: ExportedArm) -> tuple[Config, list[Config]]:
    """The provider, and the options of each row's test."""
    settings = [exported.settings(request) for request in exported.requests]
    first, no_options = settings[0], [Config() for _ in settings]
    if obstacle := obstacle_to_own_provider(exported, settings):
        exported.notes.append(f"Calls go through promptlift, as a Python provider: {obstacle}.")
        request = exported.requests[0]
        config = {"temperature": request.temperature, "max_tokens": request.max_tokens}
        if exported.arm.model.kind == "embedded":
            config["workers"] = 1  # Each would load the model.
        return {"id": "file://hooks.py", "config": config}, no_options
    if exported.arm.model.kind == "ollama":
        return ollama_provider(exported, first), no_options
    if all(each == first for each in settings):
        return chat_provider(exported, first), no_options
    shared = {field: value for field, value in first.items() if field != "response_format"}
    return chat_provider(exported, shared), list(map(chat_config, settings))


def obstacle_to_own_provider(exported: ExportedArm, settings: list[Config]) -> str | None:
    """Why promptfoo's own provider would send another request, or lead to another score."""
    model, first = exported.arm.model, settings[0]
    if model.kind == "embedded":
        return "the model runs inside it"
    if model.kind == "hosted" and not direct_address(model.name):
        return "LiteLLM adapts requests to this model in ways that promptfoo does not"
    if REWRITTEN.search(json.dumps(settings)):
        return "promptfoo would rewrite the references, braces or numeric keys in the schema"
    if model.kind == "ollama":
        differ = any(each != first for each in settings)
        return "promptfoo's own takes no schema by row" if differ else None
    if REASONING_NAME.search(model.name) and "max_tokens" in first:
        return "promptfoo's own would drop this model's token limit"
    schemas = [
        s["response_format"]["json_schema"]["schema"] for s in settings if "response_format" in s
    ]
    is_scalar = any(schema.get("type") not in ("object", "array") for schema in schemas)
    if is_scalar or (schemas and scores_spelling(exported.dataset)):
        return "promptfoo's own parses a JSON reply, and the graders need it as it was written"
    return None


def scores_spelling(dataset: Dataset) -> bool:
    """Whether a grader that decides a row's quality may read the reply's very characters."""
    applying = (dataset.assess(row, "").scores or dataset.graders_for(row) for row in dataset)
    graders = (GRADERS[name] for name in {*map(headline, applying), *dataset.task.gates})
    return any(not grader.built_in or "output" in grader.run.names for grader in graders)


def chat_provider(exported: ExportedArm, settings: Config) -> Config:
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
    # Only `passthrough` gets `max_completion_tokens` and a temperature to every model.
    return fields if "max_tokens" in fields else {"passthrough": fields}


def ollama_provider(exported: ExportedArm, settings: Config) -> Config:
    fields = dict(settings)
    name, options = fields.pop("model"), fields.pop("options")
    named = {field: fields.pop(field) for field in ("think", "format") if field in fields}
    return {
        "id": f"ollama:chat:{name}",
        "env": {"OLLAMA_BASE_URL": exported.arm.model.base_url},
        "config": {**options, **named, "showThinking": False, "passthrough": fields},
    }
