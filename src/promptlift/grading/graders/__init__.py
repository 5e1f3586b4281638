"""The built-in graders. Importing a module registers those that it defines."""

from promptlift.grading.graders import answers, code, fields, form, prose, trace

__all__ = ["answers", "code", "fields", "form", "prose", "trace"]
