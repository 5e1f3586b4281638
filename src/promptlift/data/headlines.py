"""Which grader gives a row its quality, as far as that is known without running any."""

import re
from functools import lru_cache
from typing import Any

from promptlift import grading

RUNS_CODE = {"unit_tests", "project_tests"}
TAKES_ANY_GOLD = {"label_accuracy", "exact_match", "token_f1"}
PLAIN_NUMBER = re.compile(r"-?\$?(\d{1,15}|\d{1,3}(,\d{3}){1,4})([.]\d+|,\d\d?)?%?")


@lru_cache(maxsize=256)
def leaders(graders: tuple[str, ...]) -> list[str]:
    """The graders that may give a row its quality: those of the headline's kind."""
    kind = grading.GRADERS[grading.headline(graders)].kind
    return [name for name in graders if grading.GRADERS[name].kind == kind]


def surely_applies(grader: str, gold: Any) -> bool:
    """The common cases, which are known without the cost of running the grader."""
    if grader == "numeric_close":
        return PLAIN_NUMBER.fullmatch(str(gold)) is not None
    if grader == "field_f1":
        return isinstance(gold, dict | list)
    return grader in TAKES_ANY_GOLD and gold is not None
