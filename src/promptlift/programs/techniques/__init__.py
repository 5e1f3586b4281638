"""The control flows of techniques. Their wording is in the bundled `programs` folder."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules

from promptlift.errors import PromptliftError
from promptlift.programs.adapter import Step, Technique
from promptlift.programs.program import Program

FLOWS: dict[str, type[Technique]] = {}


def flow(name: str) -> Callable[[type[Technique]], type[Technique]]:
    """Register a class under the name that a Program gives as its `flow`."""
    return lambda technique: FLOWS.setdefault(name, technique)


def build(program: Program) -> Technique:
    if program.flow not in FLOWS:
        raise PromptliftError(f"Unknown flow {program.flow!r}. Choose from: {', '.join(FLOWS)}.")
    technique = FLOWS[program.flow]
    calls = [name for name, kind in technique.__annotations__.items() if kind is Step]
    if missing := [name for name in calls if name not in program.stages]:
        raise PromptliftError(
            f"The flow {program.flow!r} calls stages that {program.technique} lacks. "
            f"Add: {', '.join(missing)}."
        )
    return technique(program)


for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
