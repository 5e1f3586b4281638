"""The built-in graders: every marked function in the modules of this package."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules
from types import MappingProxyType

from promptlift.grading.base import Grader, marked_in

GRADERS: Mapping[str, Grader] = MappingProxyType(
    {
        name: grader
        for module in iter_modules(__path__, f"{__name__}.")
        for name, grader in marked_in(vars(import_module(module.name))).items()
    }
)

CHANGED_SINCE_FORMAT_1 = frozenset(name for name, each in GRADERS.items() if each.version > 1)
"""The graders whose scores in a record of format 1 do not compare with today's."""
