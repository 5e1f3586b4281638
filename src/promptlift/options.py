"""A Job: all that a user asks of one run. Its fields are the options of every interface."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from promptlift.errors import PromptliftError, explain

Kind = Literal["benchmark", "compare", "optimize"]
USUAL_MARGIN = 0.05
LIFTED_BUDGET = 100_000
"""Calls, where a budget in tokens or dollars is the one that counts."""
SPELLINGS = {
    "schema": "schema_file",
    "graders": "grader",
    "techniques": "technique",
    "prompts": "prompt",
    "models": "model",
    "params": "param",
}


def listed(value: Any) -> Any:
    values = [] if value is None else value if isinstance(value, list | tuple) else [value]
    return [str(each) if isinstance(each, Path | int | float) else each for each in values]


def split_names(value: Any) -> Any:
    texts = (getattr(each, "__name__", str(each)) for each in listed(value))
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def names_or_objects(value: Any) -> Any:
    """Texts are split at their commas, and a user's objects stay as they are."""
    parts = (split_names(each) if isinstance(each, str) else [each] for each in listed(value))
    return [each for part in parts for each in part]


def reference(value: Any) -> Any:
    """How a run's record names an object: a model by its name, and code by where it is."""
    if isinstance(value, list):
        return list(map(reference, value))
    if value is None or isinstance(value, str | dict):
        return value
    from promptlift.usercode import reference_to

    named = (getattr(value, name, None) for name in ("model", "source", "technique"))
    return next((name for name in named if isinstance(name, str)), None) or reference_to(value)


def split_prices(value: Any) -> Any:
    """A pair of numbers is one price."""
    is_pair = isinstance(value, list | tuple) and all(isinstance(v, int | float) for v in value)
    return list(map(spelt_out, [tuple(value)] if value and is_pair else listed(value)))


def read_params(value: Any) -> Any:
    """From `KEY=VALUE` texts, where a value that is no JSON is text."""
    if value is None or isinstance(value, dict):
        return value or {}
    params = {}
    for setting in listed(value):
        key, equals, text = str(setting).partition("=")
        if not (key.strip() and equals):
            raise ValueError(f"{setting!r} is no setting. Write KEY=VALUE, as in top_p=0.9")
        try:
            params[key.strip()] = json.loads(text)
        except ValueError:
            params[key.strip()] = text
    return params


def split_labels(value: Any) -> Any:
    """One text is split at its commas. In a list, a label may hold one."""
    return split_names(value) if len(listed(value)) == 1 else listed(value)


def spelt_out(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value)
    return ",".join(listed(value)) if isinstance(value, Path | int | float | tuple) else value


Several = Annotated[list[str], BeforeValidator(listed)]
Names = Annotated[list[str], BeforeValidator(split_names)]
Labels = Annotated[list[str], BeforeValidator(split_labels)]
Text = Annotated[str | None, BeforeValidator(spelt_out)]
AS_REFERENCE = PlainSerializer(reference, when_used="json")
Object = Annotated[Any, BeforeValidator(lambda value: [*listed(value), None][0]), AS_REFERENCE]
"""On the command line it is a name, and in Python it may be the thing itself."""
Objects = Annotated[list[Any], BeforeValidator(listed), AS_REFERENCE]
NamedObjects = Annotated[list[Any], BeforeValidator(names_or_objects), AS_REFERENCE]


def option(default: Any, text: str, **bounds: Any) -> Any:
    return Field(default=default, description=text, **bounds)


def as_fields(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"no_cache", "no_demos"}:
        given[name.removeprefix("no_")] = not given.pop(name)
    return {SPELLINGS.get(name, name): value for name, value in given.items()}


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From options as a caller spells them. None stands for the default."""
        try:
            return cls(**as_fields(options))
        except ValidationError as error:
            raise PromptliftError(explain(error)) from error


class DataOptions(Options):
    dataset: Annotated[str, BeforeValidator(spelt_out)] = Field(
        description="A bundled dataset's name, or the path of your own file."
    )
    input: Several = option([], "The column that the model reads. Repeatable.")
    expected: Several = option([], "The column of right answers. Repeatable.")
    group: Text = option(None, "The column whose rows stay on one side of the split.")
    task: Text = option(None, "The task's instruction. Default: inferred from the gold.")
    sheet: Text = option(None, "The sheet of a workbook that holds the rows.")
    header_row: int | None = option(None, "The line of a table's header, or 0 for none.", ge=0)
    grader: NamedObjects = option([], "A grader's name, or a Python file of your own. Repeatable.")
    metric: Object = option(
        None,
        "What quality means: a grader, macro_f1, recall:LABEL, precision:LABEL or FILE.py:NAME.",
    )
    judge: Text = option(
        None, "Let a model grade: correct, faithful, a rubric or its file, or a saved judge."
    )
    labels: Labels = option([], "The allowed labels, with commas between them.")
    schema_file: Text = option(None, "The answer's JSON Schema, or a file with it.")
    private: bool = option(False, "Keep the rows and their gold out of reports and exports.")


class TechniqueOptions(DataOptions):
    dataset: Annotated[str, BeforeValidator(spelt_out)] = option("", "Show this dataset's figures.")
    model: Text = option(None, "Show this model's figures. Default: the dataset's latest model.")
    base_url: Several = option([], "Count only the runs on this server.")


class ModelOptions(Options):
    model: Objects = option(
        [], "A LiteLLM name, or local/<Hub id or path>. Default: Ollama, else the embedded model."
    )
    base_url: Several = option([], "An OpenAI-compatible server. Repeat it for replicas.")
    price: Annotated[list[str], BeforeValidator(split_prices)] = option(
        [], "Dollars per million tokens, as IN,OUT or IN,OUT,CACHED. Repeat it for each model."
    )
    concurrency: int | None = option(None, "Calls in flight.", ge=1, le=1024)
    context: int | None = option(None, "Ollama's context window, in tokens.", ge=1)
    timeout: float | None = option(None, "Seconds to wait for one reply.", gt=0, le=86_400)
    cache: bool = option(True, "Reuse the replies of earlier runs.")
    trace: Literal["langfuse", "phoenix"] | None = option(None, "Send every call to this tracer.")
    max_calls: int | None = option(None, "A hard cap on the calls that the run sends.", ge=0)
    max_cost: float | None = option(None, "A hard cap on the run's cost, in dollars.", ge=0)
    send_key: bool = option(True, "Whether the server at base_url may be sent a key.")


class ProgramOptions(Options):
    technique: Names = option([], "A technique's name or file. `promptlift techniques` lists them.")
    prompt: Several = option([], "A file with your prompt: text, or a JSON list of chat messages.")
    prompt_text: Several = option([], "A prompt itself, in place of a file.")
    program: Objects = option(
        [], "Your DSPy module or function, as FILE.py:NAME, or a file that `optimize` wrote."
    )
    tools: Objects = option(
        [], "A JSON file of tool definitions, or a Python file of tools for `react`. Repeatable."
    )
    enforce_schema: bool = option(False, "Hold your own prompt's replies to the answer schema.")
    temperature: float | None = option(None, "Sampling temperature. Default: 0.", ge=0, le=2)
    max_tokens: int | None = option(None, "The limit on a reply. Default: set by the task.", ge=1)
    param: Annotated[dict[str, JsonValue], BeforeValidator(read_params)] = option(
        {}, "A request setting, as KEY=VALUE with a JSON value. Repeatable."
    )
    reasoning_effort: Text = option(None, "How long a reasoning model thinks, such as low or high.")

    @property
    def params(self) -> dict[str, Any]:
        effort = {"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}
        return self.param | effort


class MeasureOptions(Options):
    repeats: int = option(3, "Real calls for each row.", ge=1, le=100)
    limit: int | None = option(None, "Score a seeded sample of this many rows.", ge=1)
    seed: int = option(0, "Seeds the sample and the search. The split stays the same.", ge=0)
    develop: bool = option(False, "Leave the held-out rows unseen: split the train rows again.")
    paraphrases: bool = option(False, "Spread the task's paraphrases evenly over the rows.")
    judge_model: Object = option(None, "The model that judges. Default: the one under test.")
    verdicts: Text = option(None, "A file of people's verdicts, to check and correct the judge.")


class BudgetOptions(Options):
    budget: int = option(300, "Calls that each search, for a prompt or for demos, may use.", ge=1)


class GoalOptions(BudgetOptions):
    goal: Literal["quality", "cheaper"] = option(
        "quality", "What wins: the best arm, or the cheapest that is no worse than the baseline."
    )
    margin: float | None = option(
        None, f"An arm is no worse if it loses under this. Default: {USUAL_MARGIN}.", gt=0, lt=1
    )

    @property
    def allowed_loss(self) -> float:
        return self.margin or USUAL_MARGIN

    @property
    def asked_margin(self) -> float | None:
        """The margin, if the user asks of every arm whether it is no worse."""
        return self.allowed_loss if self.goal == "cheaper" else self.margin


class SearchOptions(GoalOptions):
    budget_tokens: int | None = option(None, "Tokens that each search may use.", ge=1)
    budget_cost: float | None = option(None, "Dollars that each search may use.", gt=0)
    algo: NamedObjects = option(
        ["race"], "Optimizers or preset files, with commas between, or `all`."
    )
    proposer_model: Object = option(None, "A stronger model to write the prompts.")
    demos: bool = option(True, "Let the search add demos. Without, it changes instructions only.")
    keep: Several = option([], "Text of your prompt, or a file of it, to keep word for word.")
    static: bool = option(False, "Search only for a prompt that can be pasted.")

    @model_validator(mode="after")
    def _lift_default_budget(self) -> Self:
        if (self.budget_tokens or self.budget_cost) and "budget" not in self.model_fields_set:
            self.budget = LIFTED_BUDGET
        return self


class OptimizerOptions(Options):
    """One optimizer's arm. What it leaves unset is as the job has it."""

    algo: Object
    name: str | None = None
    static: bool | None = None
    demos: bool | None = None


class Job(SearchOptions, MeasureOptions, ProgramOptions, ModelOptions, DataOptions):
    kind: Kind = "benchmark"
    searchers: list[OptimizerOptions] = option([], "Like `algo`, with their own settings.")
    beside: Names = option([], "Techniques to measure as they are, beside the optimizers.")
    sample_seed: int | None = option(None, "Seeds the sample of rows, in place of `seed`.")


class JudgeOptions(Options):
    """Of the command that measures a judge, beside those of its model and its search."""

    verdicts: Annotated[str, BeforeValidator(spelt_out)] = Field(
        description="A file of replies, each with a person's verdict."
    )
    judge: Annotated[str, BeforeValidator(spelt_out)] = option(
        "correct", "correct, faithful, a rubric or its file, or a saved judge."
    )
    judge_model: Object = option(None, "The same as --model.")
    tune: bool = option(False, "Search for a judge that agrees with people more often.")
    save: Text = option(None, "Write the best judge to this YAML file, for --judge.")
    force: bool = option(False, "Replace that file if it exists.")
    input: Several = option([], "The column of what was asked. Repeatable.")
    expected: Text = option(None, "The column of references.")
    reply: Text = option(None, "The column of replies.")
    verdict_column: Text = option(None, "The column of people's verdicts.")
    group: Text = option(None, "The column whose rows stay on one side. Default: the input.")
    private: bool = option(False, "Keep the replies out of reports.")
