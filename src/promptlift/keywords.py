"""The options of the Python functions, typed so that an editor completes and checks them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar

File = str | Path
Names = str | Sequence[str]
Files = File | Sequence[File]
Code = File | Callable[..., Any]
"""A name, `FILE.py:NAME`, or the object itself."""
ModelChoice = Any
"""A model's name, or a `dspy.LM`."""
Function = TypeVar("Function", bound=Callable[..., Any])


class DataKeywords(TypedDict, total=False):
    input: Names
    expected: Names
    group: str
    sheet: str
    header_row: int
    task: str
    metric: Code
    judge: File
    grader: Code | Sequence[Code]
    labels: str | Sequence[Any]
    schema: File | Mapping[str, Any]
    private: bool


class ModelKeywords(TypedDict, total=False):
    base_url: Names
    price: str | tuple[float, ...] | Sequence[str]
    concurrency: int
    context: int
    timeout: float
    cache: bool
    trace: Literal["langfuse", "phoenix"]
    max_calls: int
    max_cost: float


class MeasureKeywords(DataKeywords, ModelKeywords, total=False):
    model: ModelChoice | Sequence[ModelChoice]
    program: Code | Sequence[Code]
    prompt: Files
    prompt_text: Names
    technique: Files
    tools: Code | Sequence[Code | Mapping[str, Any]]
    enforce_schema: bool
    temperature: float
    max_tokens: int
    param: Mapping[str, Any] | Names
    reasoning_effort: str
    repeats: int
    limit: int
    seed: int
    develop: bool
    paraphrases: bool
    judge_model: ModelChoice
    verdicts: File
    yes: bool


class BenchmarkKeywords(MeasureKeywords, total=False):
    techniques: Files
    budget: int


class GoalKeywords(TypedDict, total=False):
    goal: Literal["quality", "cheaper"]
    margin: float


class CompareKeywords(BenchmarkKeywords, GoalKeywords): ...


class SearchKeywords(MeasureKeywords, GoalKeywords, total=False):
    algo: Any
    """An optimizer's name, a preset's file, one of DSPy's optimizers, or a list of them."""
    budget: int
    budget_tokens: int
    budget_cost: float
    proposer_model: ModelChoice
    keep: Files
    demos: bool
    static: bool


class JudgeKeywords(ModelKeywords, total=False):
    judge: File
    model: ModelChoice
    judge_model: ModelChoice
    tune: bool
    save: File
    force: bool
    input: Names
    expected: str
    reply: str
    verdict_column: str
    group: str
    private: bool
    limit: int
    seed: int
    develop: bool
    algo: Any
    budget: int
    proposer_model: ModelChoice
    demos: bool
    yes: bool


def showing(keywords: type) -> Callable[[Function], Function]:
    """List the keywords in a function's signature, where `help` and notebooks look for them."""

    def add(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        listed = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in keywords.__annotations__.items()
        ]
        function.__signature__ = signature.replace(parameters=own + listed)  # type: ignore[attr-defined]
        return function

    return add
