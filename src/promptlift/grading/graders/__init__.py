"""The built-in graders. Importing a module registers those that it defines."""

from promptlift.grading.graders import (  # noqa: F401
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
