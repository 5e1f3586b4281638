"""A user's function as a grader: one with a grader's parameters, or a metric as DSPy calls it."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, SupportsFloat

from promptlift import usercode
from promptlift.errors import PromptliftError
from promptlift.grading.base import ByName, Grader, Score, Values
from promptlift.grading.reading import ParsedReply
from promptlift.grading.user_code import code_of, imported_code_of
from promptlift.grading.values import is_structured
from promptlift.phrasing import clip, listing

TRACE = {"tool_calls", "samples", "iterations"}
"""What only some techniques record."""
OF_THE_REPLY = {"output", "reply", "prediction", "lm", *TRACE}
"""What a run supplies with a reply, whatever the row."""
GOLD_NAMES = {"gold", "reference", "target", "truth", "ground_truth", "label", "expected_output"}
REPLY_NAMES = {"pred", "predicted", "prediction", "response", "completion", "actual"}


class Row(NamedTuple):
    """What only a user's grader needs to know of the row."""

    place: str = ""
    """Such as `the row at line 7`."""
    columns: Mapping[str, Any] = {}
    inputs: Collection[str] = ()
    gold_columns: Sequence[str] = ()
    private: bool = False


@dataclass(frozen=True)
class UserGrader(Grader):
    """Its parameters are filled by name. It is run on replies alone, never to learn about it."""

    built_in: ClassVar[bool] = False

    @property
    def may_call_model(self) -> bool:
        return "lm" in self.run.names

    @property
    def takes_prediction(self) -> bool:
        return "prediction" in self.run.names

    def applies(self, values: Values) -> bool:
        return not self.lacks(values)

    def lacks(self, values: Values) -> set[str]:
        """The parameters without a default that this row cannot fill."""
        given = _with_columns(values)
        return {name for name in self.run.required - OF_THE_REPLY if given.get(name) is None}

    def check(self, rows: Callable[[], Iterable[Values]]) -> None:
        """Refuse a function that fits no row. `rows` gives the values of each, afresh."""
        parameters = inspect.signature(self.run.function).parameters
        wanted = self.run.required - OF_THE_REPLY
        wanted |= {p.name for p in parameters.values() if p.default is None} & GOLD_NAMES
        columns: Collection[str] = ()
        for values in rows():
            given, columns = _with_columns(values), values["_row"].columns
            if not (wanted := {name for name in wanted if given.get(name) is None}):
                break
        if wanted:
            raise PromptliftError(self._unfilled(min(wanted), columns))
        if not any(map(self.applies, rows())):
            needs = ", ".join(sorted(self.run.required - OF_THE_REPLY))
            raise PromptliftError(
                f"The grader {self.name} applies to no row: none has all of {needs}. "
                "Give a parameter a default if a row may lack it."
            )

    def _unfilled(self, name: str, columns: Collection[str]) -> str:
        if name == "expected":
            return (
                f"The grader {self.name} needs gold, and no row has any. Name it with --expected."
            )
        fix = "Call the gold `expected`. " if name in GOLD_NAMES else ""
        return (
            f"The grader {self.name} has the parameter `{name}`, which no row fills. {fix}"
            "A parameter may be `output`, `reply`, `expected`, `input`, `prediction`, `lm`, a "
            f"grader option or a column ({listing(columns, 20)}). A DSPy metric takes "
            "(example, pred, trace=None)."
        )

    def score(self, values: Values) -> Score | None:
        if self.lacks(values):
            return None
        if values["_is_empty"]:
            return Score(0.0)
        row: Row = values["_row"]
        where = f" on {row.place}" if row.place else ""
        try:
            result = usercode.awaited(self._call(values))
        except (Exception, SystemExit) as error:
            cause = usercode.failure(error, quote=not row.private)
            reply = "" if row.private else f" The reply was {clip(values['output'])!r}."
            raise PromptliftError(
                f"The grader {self.name} raised {cause}{where}.{reply} "
                "Make it return a score for every reply."
            ) from (None if row.private else error)
        if result is None:
            return None
        value, reason = _value_and_reason(result)
        if not (isinstance(value, SupportsFloat) and 0 <= float(value) <= 1):
            hidden = row.private and not isinstance(value, SupportsFloat)
            shown = f"a {type(value).__name__}" if hidden else clip(repr(value))
            raise PromptliftError(
                f"The grader {self.name} returned {shown}{where}. Return a number from 0 to 1, "
                "a bool, a Score, or a dict with `score` and `feedback`."
            )
        said = clip(str(reason or ""), 500)
        return Score(float(value), said or f"{self.name} gave {float(value):.3g}.")

    def _call(self, values: Values) -> Any:
        given = _with_columns(values)
        if "prediction" in self.run.names:
            given["prediction"] = _prediction(values)
        return self.run(given)


@dataclass(frozen=True)
class DspyMetric(UserGrader):
    """It is called as `dspy.Evaluate` calls a metric, so it applies to every row."""

    @property
    def may_call_model(self) -> bool:
        return True

    @property
    def takes_prediction(self) -> bool:
        return True

    @property
    def needs_gold(self) -> bool:
        return False

    def lacks(self, values: Values) -> set[str]:
        return set()

    def check(self, rows: Callable[[], Iterable[Values]]) -> None:
        pass

    def _call(self, values: Values) -> Any:
        import dspy

        row: Row = values["_row"]
        columns = row.columns or {"input": values["input"], "expected": values["expected"]}
        example = dspy.Example(dict(columns)).with_inputs(*row.inputs or ["input"])
        # The trace, and GEPA's two further arguments, are None outside a search.
        rest = [p for p in _parameters(self.run.function)[2:] if p.default is p.empty]
        arguments = [example, _prediction(values)]
        arguments += [None for p in rest if p.kind is not p.KEYWORD_ONLY]
        keywords = {p.name: None for p in rest if p.kind is p.KEYWORD_ONLY}
        lm = None if dspy.settings.lm else values.get("lm")
        with dspy.context(lm=lm) if lm else nullcontext():
            return usercode.awaited(self.run.function(*arguments, **keywords))


def as_grader(function: Callable[..., Any], name: str, *, marked: bool, **fields: Any) -> Grader:
    sort = DspyMetric if _is_dspy_metric(function, marked) else UserGrader
    fields |= {"code": code_of(function), "imported_code": imported_code_of(function)}
    return sort(name, inspect.getdoc(function) or "", ByName(function), **fields)


def _is_dspy_metric(function: Callable[..., Any], marked: bool) -> bool:
    """Whether a function takes an example and a prediction, under whatever names."""
    names = [p.name for p in _parameters(function) if p.kind is not p.KEYWORD_ONLY]
    if not names:  # Such as a wrapper that hands on whatever it is given.
        kinds = {p.kind for p in inspect.signature(function).parameters.values()}
        return inspect.Parameter.VAR_POSITIONAL in kinds
    first, second, third = [*names, "", ""][:3]
    if third == "trace" or (first == "example" and second):
        return True
    ours = (OF_THE_REPLY - {"prediction"}) | {"expected", "input"}
    is_swapped = first in REPLY_NAMES or second in GOLD_NAMES | {"example"}
    if not second or {first, second} & ours or is_swapped:
        return False
    return second in REPLY_NAMES or not marked


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The named ones. Those of a `dspy.Module` are its `forward`'s."""
    forward = inspect.getattr_static(function, "forward", None)
    return usercode.named_parameters(forward or function, skip=bool(forward))


def _with_columns(values: Values) -> dict[str, Any]:
    offered = {name: value for name, value in values.items() if not name.startswith("_")}
    return {**values["_row"].columns, **offered}


def _prediction(values: Values) -> Any:
    """What a user's program returned, or else the reply under each name that it may be read by."""
    if values.get("prediction") is not None:
        return values["prediction"]
    import dspy

    reply: ParsedReply = values["reply"]
    fields = reply.data if isinstance(reply.data, dict) else {}
    gold_columns = values["_row"].gold_columns or ["expected"]
    answer = reply.text
    if is_structured(reply.data) and isinstance(values["expected"], type(reply.data)):
        answer = reply.data
    elif isinstance(reply.whole_json, dict) and reply.has_field:
        answer = reply.field
    return dspy.Prediction({"output": reply.text} | dict.fromkeys(gold_columns, answer) | fields)


def _value_and_reason(result: Any) -> tuple[Any, Any]:
    if isinstance(result, Score):
        return result.value, result.reason
    if hasattr(result, "keys") and "score" in result.keys():  # noqa: SIM118
        return result["score"], result.get("feedback")
    return (dict(result) if hasattr(result, "keys") else result), ""
