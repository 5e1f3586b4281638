"""Between a user's own DSPy module or function and the record of it."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import dspy
from dspy.utils.json_utils import dumps

from promptlift import usercode
from promptlift.data.example import digest
from promptlift.errors import PromptliftError
from promptlift.models.dspy_provider import SECRET_NAME
from promptlift.models.endpoint import without_credentials
from promptlift.programs.metering import lm_attributes, replace_lms
from promptlift.programs.user_program import UserProgram

BOOKKEEPING = {"stage", "_compiled", "first_instructions"}
"""Plain attributes that DSPy sets, and that have no bearing on a call."""


def program_of(code: Any, source: str | None = None) -> UserProgram:
    """The record of a module, a module's class or a function, with that object attached."""
    source = source or usercode.reference_to(code)
    code = runnable(code, source)
    is_module, adapter = isinstance(code, dspy.Module), dspy.settings.adapter
    program = UserProgram(
        technique="module" if is_module else "function",
        source=source,
        **hashes_of(code),
        adapter=type(adapter).__name__ if adapter else None,
        state=state_of(code.deepcopy()) if is_module else {},
    )
    return program.attaching(code)


def runnable(code: Any, source: str) -> Any:
    code = usercode.instance_of(code, source)
    if not callable(code):
        raise PromptliftError(
            f"{source} is a {type(code).__name__}, and no program. Give a dspy.Module, or a "
            "function that takes a row's inputs."
        )
    return code


def with_code(program: UserProgram) -> UserProgram:
    """The program with its object attached. A stored one gets its code as that is now."""
    if program.attached is not None:
        return program
    file, name = usercode.split_reference(program.source)
    code = imported(file, name) if file else None
    if code is None and not (file and name.isidentifier() and Path(file).is_file()):
        raise PromptliftError(
            f"The code of {program.source} is not in a file that can be loaded. Give the object "
            "itself as the program."
        )
    code = runnable(code or usercode.load_object(program.source), program.source)
    if (
        isinstance(code, dspy.Module)
        and program.state.keys() != dict(code.named_parameters()).keys()
    ):
        raise PromptliftError(
            f"{program.source} no longer has the predictors that were measured "
            f"({', '.join(program.state)}). Give the object itself as the program."
        )
    now = hashes_of(code)
    if now["code_hash"] == program.code_hash and now["settings_hash"] != program.settings_hash:
        raise PromptliftError(
            f"{program.name} was measured with other settings than it gets by default. Give the "
            "object itself as the program, or load the state that `export --to dspy` writes."
        )
    return program.changed(**now).attaching(code)


def imported(file: str, name: str) -> Any:
    """The very class that the user has imported, so that `isinstance` knows its instances."""
    for namespace in usercode.visible_namespaces():
        if namespace.get("__file__") and Path(namespace["__file__"]).resolve() == Path(file):
            return namespace.get(name)
    return None


def module_of(program: UserProgram) -> Any:
    """A new copy of the user's module in the program's state, with the LMs that it was given."""
    original = with_code(program).attached
    if not isinstance(original, dspy.Module):
        return original
    module = original.deepcopy()
    lms = {path: getattr(holder, name) for path, holder, name in lm_attributes(original)}
    replace_lms(module, lambda path, lm: lms.get(path, lm))
    for name, parameter in module.named_parameters():
        state, lm = json.loads(json.dumps(program.state[name])), getattr(parameter, "lm", None)
        if isinstance(parameter, dspy.Predict):
            parameter.load_state(state | {"lm": None})
            parameter.lm = lm
        else:
            parameter.load_state(state)
    return module


def callable_copy(program: UserProgram) -> Any:
    """As `module_of`, but a module that has only `aforward` can be called like any other."""
    code = module_of(program)
    if isinstance(code, dspy.Module) and not hasattr(own := type(code), "forward"):

        def forward(self: Any, **inputs: Any) -> Any:
            return usercode.awaited(self.aforward(**inputs))

        code.__class__ = type(own.__name__, (own,), {"forward": forward})
    return code


def state_of(module: Any) -> dict[str, dict[str, Any]]:
    """As `module.save` would write it, less every secret. It takes the LMs off the module."""
    lms = {name: lm_state(predictor.lm) for name, predictor in module.named_predictors()}
    module.set_lm(None)
    state = as_json({name: part.dump_state() for name, part in module.named_parameters()})
    return {name: own | {"lm": lms[name]} if name in lms else own for name, own in state.items()}


def with_state_of(program: UserProgram, module: Any) -> UserProgram:
    """The program with the instructions and demos of a copy of its module."""
    found = dict(module.named_predictors())
    if found.keys() != program.instructions.keys():
        raise PromptliftError(
            "The optimizer gave back a module with other predictors. promptlift keeps a module's "
            "instructions and demos, so measure that module itself as the program."
        )
    for name, predictor in found.items():
        demos = as_json([dict(demo) for demo in predictor.demos])
        signature = predictor.signature.dump_state()
        own = program.state[name] | {"signature": signature, "demos": demos}
        program = program.changed(state=program.state | {name: own})
        program = program.with_instruction(name, signature["instructions"])
    return program


def as_json(value: Any) -> Any:
    """Fields as DSPy saves them."""
    from dspy.predict.predict import serialize_object

    try:
        return json.loads(dumps(serialize_object(value)))
    except (TypeError, ValueError) as error:
        raise PromptliftError(
            f"A demo holds a value that DSPy cannot save as JSON ({error}). Use --no-demos, or "
            "give the fields plain or pydantic types."
        ) from error


def lm_state(lm: Any) -> dict[str, Any] | None:
    with suppress(AttributeError, TypeError):  # No LM, or an engine that DSPy cannot save.
        state = {
            key: value for key, value in lm.dump_state().items() if not SECRET_NAME.search(key)
        }
        addresses = {key: state[key] for key in ("api_base", "base_url") if state.get(key)}
        return state | {key: without_credentials(url) for key, url in addresses.items()}
    return None


def hashes_of(code: Any) -> dict[str, Any]:
    """Of the code's file, for its helpers too, and of the plain settings of a module's parts."""
    definition = usercode.definition_of(code)
    file = getattr(sys.modules.get(definition.__module__), "__file__", None)
    is_own_file = file and definition.__module__ != "__main__" and Path(file).is_file()
    text = Path(str(file)).read_text(errors="replace") if is_own_file else usercode.source_of(code)
    parts = code.named_sub_modules() if isinstance(code, dspy.Module) else ()
    settings = [
        (path, name, value)
        for path, part in parts
        for name, value in vars(part).items()
        if name not in BOOKKEEPING and (name == "config" or isinstance(value, int | float | str))
    ]
    as_text = json.dumps(settings, default=lambda value: type(value).__name__)
    return {"code_hash": digest(text), "settings_hash": digest(as_text)}


def parameters_of(code: Any) -> dict[str, bool] | None:
    """Each input that the code names, and whether it is required. None if it takes any."""
    if isinstance(code, dspy.Module):
        method = getattr(type(code), "forward", None) or getattr(type(code), "aforward", None)
        named = _named(method, skip=1) if method else None
        # Predict, ChainOfThought and ReAct take `**kwargs`, which their signature names.
        owners = [code, *code.predictors()[:1]] if not named else []
        if signature := next(filter(None, (getattr(o, "signature", None) for o in owners)), None):
            return {name: field.is_required() for name, field in signature.input_fields.items()}
        return named or None
    return _named(code) or None


def _named(function: Any, skip: int = 0) -> dict[str, bool]:
    named = usercode.named_parameters(function, skip)
    return {each.name: each.default is each.empty for each in named}
