"""The built-in graders. Importing a module registers those that it defines."""

from promptlift.grading.graders import (
    answers,
    code,
    constraints,
    documents,
    fields,
    form,
    prose,
    repair,
    trace,
)

__all__ = [
    "answers",
    "code",
    "constraints",
    "documents",
    "fields",
    "form",
    "prose",
    "repair",
    "trace",
]
