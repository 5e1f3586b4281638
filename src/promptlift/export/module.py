"""A user's own DSPy module: its state as DSPy saves one, and the LM that its figure holds for."""

import re
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.export.arm import ExportedArm, Files, json_file
from promptlift.models.compatible import KEY_VARIABLE
from promptlift.programs import UserProgram

STATE_FILE = "program.json"
SECRET_NAME = re.compile(
    r"(api|access)_?key|secret|credential|password|headers|(^|_)token$", re.IGNORECASE
)
NEED_TRUST = {"api_base", "base_url", "model_list"}
"""DSPy's `load` drops these from an LM, and builds no class of a user's, unless it is told to."""
ADAPTERS = {
    None: "dspy.XMLAdapter(use_native_function_calling=True)",
    **{name: f"dspy.{name}()" for name in ("ChatAdapter", "JSONAdapter", "XMLAdapter")},
}


def require_state(exported: ExportedArm, program: UserProgram, form: str) -> None:
    if not program.state:
        raise PromptliftError(
            f"{program.name} is your own {program.technique}, with no predictor whose state could "
            "be saved, so there is nothing to export. It was measured as it stands in your code."
        )
    if form != "dspy":
        exported.refuse(form, "it is a DSPy module, whose own code builds its requests", "dspy")


def as_state(exported: ExportedArm, program: UserProgram) -> Files:
    states = {
        name: own | {"lm": without_secrets(own["lm"])} if own.get("lm") else own
        for name, own in program.state.items()
    }
    own_lms = {name: own["lm"] for name, own in states.items() if own.get("lm")}
    trust = ", allow_unsafe_lm_state=True" * any(map(needs_trust, own_lms.values()))
    exported.notes.append(
        f'Build {program.name} as you did for the run, and call `.load("{STATE_FILE}"{trust})` on '
        "it. That sets its instructions and demos, and needs DSPy alone."
    )
    if own_lms:
        exported.notes.append(
            f"The load also gives {', '.join(own_lms)} the LM that it had, but with no key or "
            "header. Put the key in the provider's usual variable, or set that LM again afterwards."
            + " Without `allow_unsafe_lm_state`, DSPy drops the LM's address or class."
            * bool(trust)
        )
    if program.adapter:
        exported.notes.append(f"Give {program.adapter} the options that it had in the run, if any.")
    exported.notes.append("The figure holds for this LM and this adapter:")
    exported.snippet = configuration(exported, program)
    versions = {name: version for name, version in exported.run.versions.items() if name == "dspy"}
    # A bare `dspy.Predict` is its own only predictor, and DSPy saves it with no name.
    state = states.get("self", states)
    return {STATE_FILE: json_file(state | {"metadata": {"dependency_versions": versions}})}


def without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: without_secrets(v) for k, v in value.items() if not SECRET_NAME.search(k)}
    return list(map(without_secrets, value)) if isinstance(value, list) else value


def needs_trust(lm: dict[str, Any]) -> bool:
    has_own_class = any(key.endswith("class") and not lm[key].startswith("dspy.") for key in lm)
    return has_own_class or isinstance(lm.get("engine"), dict) or not NEED_TRUST.isdisjoint(lm)


def configuration(exported: ExportedArm, program: UserProgram) -> str:
    """Code that sets DSPy up as it was in the run."""
    lm = lm_expression(exported, program)
    adapter = ADAPTERS.get(program.adapter, f"{program.adapter}()")
    imports = [f"import {name}" for name in ("os", "dspy", "promptlift") if uses(name, lm)]
    return "\n".join([*imports, "", f"lm = {lm}", f"dspy.configure(lm=lm, adapter={adapter})"])


def uses(package: str, code: str) -> bool:
    return package == "dspy" or bool(re.search(rf"(^|=){package}\.", code))


def lm_expression(exported: ExportedArm, program: UserProgram) -> str:
    model = exported.arm.model
    build, name, route = "dspy.LM", model.name, {"api_base": model.base_url}
    match model.kind:
        case "embedded":
            build, route = "promptlift.lm", {}
        case "ollama":
            name = name.replace("ollama/", "ollama_chat/", 1)
            route |= {key: model.settings.get(key) for key in ("num_ctx", "think")}
        case "compatible":
            name, route = f"openai/{name}", route | {"model_type": "chat"}
        case "dspy":
            route |= model.settings
    temperature = program.temperature if model.settings.get("send_temperature", True) else None
    settings = route | {"temperature": temperature, "max_tokens": program.max_tokens}
    settings = {key: value for key, value in settings.items() if value is not None}
    arguments = [repr(name), *map(keyword, (settings | without_secrets(program.params)).items())]
    if model.kind == "compatible":  # Or DSPy would send OpenAI's key to this server.
        arguments.append(f"api_key=os.environ.get({KEY_VARIABLE!r}, 'none')")
    return "\n    ".join([f"{build}(", *(f"{each}," for each in arguments)]) + "\n)"


def keyword(setting: tuple[str, Any]) -> str:
    name, value = setting
    return f"{name}={value!r}" if name.isidentifier() else f"**{ {name: value}!r}"
