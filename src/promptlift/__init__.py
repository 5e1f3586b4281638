"""Is this prompt really better, on my data and my model, and what does it cost?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from promptlift.api import (
        Plan,
        Run,
        benchmark,
        check,
        compare,
        estimate,
        export_run,
        leaderboard,
        lm,
        load_program,
        load_run,
        optimize,
        run_experiment,
        runs,
        techniques,
        tool,
        worst_rows,
    )
    from promptlift.data import import_hf, load_dataset
    from promptlift.errors import PromptliftError
    from promptlift.grading import Score, grade, grader
    from promptlift.judge_api import add_verdicts, check_judge, sample_replies

__all__ = [
    "Plan",
    "PromptliftError",
    "Run",
    "Score",
    "add_verdicts",
    "benchmark",
    "check",
    "check_judge",
    "compare",
    "estimate",
    "export_run",
    "grade",
    "grader",
    "import_hf",
    "leaderboard",
    "lm",
    "load_dataset",
    "load_program",
    "load_run",
    "optimize",
    "run_experiment",
    "runs",
    "sample_replies",
    "techniques",
    "tool",
    "worst_rows",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    """Import on first use, the lightest home first, so that `--help` and graders start fast."""
    if name in __all__:
        for home in ("errors", "grading", "data", "api", "judge_api"):
            if hasattr(module := import_module(f"promptlift.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"promptlift has no {name!r}")
