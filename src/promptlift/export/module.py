"""A user's own DSPy module: its state as DSPy saves one, and the LM that its figure holds for."""

from typing import Any

from promptlift.errors import PromptliftError
from promptlift.export.arm import ExportedArm, Files, json_file
from promptlift.export.dspy_lm import has_address, route_of
from promptlift.models.compatible import KEY_VARIABLE
from promptlift.programs import UserProgram
from promptlift.records.run import ModelRecord

STATE_FILE = "program.json"
NEED_TRUST = {"api_base", "base_url", "model_list"}
"""DSPy's `load` drops these from an LM, and builds no class of a user's, unless it is told to."""
ADAPTERS: dict[str | None, str] = {
    None: "dspy.XMLAdapter(use_native_function_calling=True)",
    **{name: f"dspy.{name}()" for name in ("ChatAdapter", "JSONAdapter", "XMLAdapter")},
}


def as_state(exported: ExportedArm, program: UserProgram, form: str) -> Files:
    if not program.state:
        raise PromptliftError(
            f"{program.name} is your own {program.technique}, with no predictor whose state could "
            "be saved, so there is nothing to export. It was measured as it stands in your code."
        )
    if form != "dspy":
        exported.refuse(form, "it is a DSPy module, whose own code builds its requests", "dspy")
    states = program.state
    exported.notes += how_to_load(program, {n: s["lm"] for n, s in states.items() if s.get("lm")})
    exported.notes.append("The figure holds for this LM and this adapter:")
    exported.snippet = configuration(exported.arm.model, program)
    versions = {name: version for name, version in exported.run.versions.items() if name == "dspy"}
    # A bare `dspy.Predict` is its own only predictor, and DSPy saves it with no name.
    state = states.get("self", states)
    return {STATE_FILE: json_file(state | {"metadata": {"dependency_versions": versions}})}


def how_to_load(program: UserProgram, own_lms: dict[str, dict[str, Any]]) -> list[str]:
    trust = ", allow_unsafe_lm_state=True" if any(map(needs_trust, own_lms.values())) else ""
    notes = [
        f'Build {program.name} as you did for the run, and call `.load("{STATE_FILE}"{trust})` on '
        "it. That sets its instructions and demos, and needs DSPy alone."
    ]
    if own_lms:
        notes.append(
            f"The load also gives {', '.join(own_lms)} the LM that it had, but with no key or "
            "header. Put the key in the provider's usual variable, or set that LM again afterwards."
        )
    if trust:
        notes.append("Without `allow_unsafe_lm_state`, DSPy drops that LM's address or class.")
    if program.adapter:
        notes.append(f"Give {program.adapter} the options that it had in the run, if any.")
    return notes


def needs_trust(lm: dict[str, Any]) -> bool:
    has_own_class = not lm.get("_dspy_lm_class", "dspy.").startswith("dspy.")
    return has_own_class or isinstance(lm.get("engine"), dict) or not NEED_TRUST.isdisjoint(lm)


def configuration(model: ModelRecord, program: UserProgram) -> str:
    """Code that sets DSPy up as it was in the run."""
    temperature = program.temperature if model.settings.get("send_temperature", True) else None
    settings = {"temperature": temperature, "max_tokens": program.max_tokens} | program.params
    name, route = dspy_name_and_route(model)
    imports, arguments = "dspy", keywords(settings)
    if model.kind == "embedded":
        imports, build = "dspy, promptlift", f"promptlift.lm({name!r}).copy"
    elif route is None:
        build = "your_lm.copy"
    else:
        build, arguments = "dspy.LM", [repr(name), *keywords(route | settings)]
        if model.kind in ("compatible", "dspy") and has_address(route):
            imports = "os, dspy"
            arguments.append(f"api_key=os.environ.get({KEY_VARIABLE!r}, 'none')")
    adapter = ADAPTERS.get(program.adapter, f"{program.adapter}()")
    lines = [f"import {imports}", f"lm = {build}(", *(f"    {each}," for each in arguments), ")"]
    return "\n".join([*lines, f"dspy.configure(lm=lm, adapter={adapter})"])


def dspy_name_and_route(model: ModelRecord) -> tuple[str, dict[str, Any] | None]:
    """The model's name in DSPy, and the other arguments that lead to it."""
    address = {"api_base": model.base_url}
    match model.kind:
        case "dspy":
            return model.name, route_of(model)
        case "ollama":
            own = {name: model.settings.get(name) for name in ("num_ctx", "think")}
            return model.name.replace("ollama/", "ollama_chat/", 1), address | own
        case "compatible":
            return f"openai/{model.name}", address | {"model_type": "chat"}
    return model.name, address


def keywords(settings: dict[str, Any]) -> list[str]:
    return [
        f"{name}={value!r}" if name.isidentifier() else f"**{ {name: value}!r}"
        for name, value in settings.items()
        if value is not None
    ]
