"""The errors that promptlift reports as one message, with no traceback."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class PromptliftError(Exception):
    """Bad input or usage. The message names the cause and the fix."""


def explain(error: "ValidationError") -> str:
    """What is wrong with a file or a set of options, on one line."""
    faults = []
    for fault in error.errors()[:3]:
        place = ".".join(map(str, fault["loc"]))
        unknown = fault["type"] == "extra_forbidden"
        cause = "no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {cause}" if place else cause)
    return "; ".join(faults) + "."
