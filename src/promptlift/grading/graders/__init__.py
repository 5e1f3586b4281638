"""The built-in graders."""

from collections.abc import Mapping
from types import MappingProxyType

from promptlift.grading.base import Grader, marked_in
from promptlift.grading.graders import (
    answers,
    assertions,
    calls,
    code,
    constraints,
    documents,
    fields,
    form,
    prose,
    repair,
    trace,
)

_MODULES = (
    answers,
    assertions,
    calls,
    code,
    constraints,
    documents,
    fields,
    form,
    prose,
    repair,
    trace,
)

GRADERS: Mapping[str, Grader] = MappingProxyType(
    {name: grader for module in _MODULES for name, grader in marked_in(vars(module)).items()}
)

CHANGED_SINCE_FORMAT_1 = frozenset(name for name, each in GRADERS.items() if each.version > 1)
"""The graders whose scores in a record of format 1 do not compare with today's."""
