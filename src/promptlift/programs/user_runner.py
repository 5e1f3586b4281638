"""Runs a user's own DSPy module or function on a row."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import dspy
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from promptlift import usercode
from promptlift.data import Dataset, Example
from promptlift.data.example import as_text
from promptlift.errors import PromptliftError
from promptlift.grading.reading import ANSWER_FIELDS
from promptlift.models import Model, Reply, Request
from promptlift.models.pool import Client
from promptlift.phrasing import clip
from promptlift.programs.attempt import Call, Result
from promptlift.programs.metering import StrayCalls, meter_own_lms, metered
from promptlift.programs.user_inputs import keywords_of
from promptlift.programs.user_objects import callable_copy, with_code
from promptlift.programs.user_program import UserProgram

WORKING = {"reasoning", "trajectory", "history", "termination_reason", "logprobs"}
"""What DSPy's own modules add to a prediction beside the answer."""
UNREADABLE = (dspy.AdapterParseError, dspy.ContextWindowExceededError)
"""The faults that are the prompt's own, and score 0."""
MOST_CALLS = 1000
"""For one row. A module that goes on past them is in a loop."""
REPEATS_APART = 100


class UserRunner:
    def __init__(self, program: UserProgram, client: Client, dataset: Dataset) -> None:
        self.program, self.client, self.dataset = program, client, dataset
        self.lm, loaded = client.lm(**program.settings), with_code(program)
        self.code, self.keywords = callable_copy(loaded), keywords_of(loaded.attached)
        self.names: dict[int, str] = {}
        # That warning of DSPy's quotes the row.
        self.settings: dict[str, Any] = {"warn_on_type_mismatch": False} if dataset.private else {}
        if isinstance(self.code, dspy.Module):
            meter_own_lms(self.code, client.pool)
            parts = self.code.named_sub_modules(dspy.Predict)
            self.names = {id(part): path.removeprefix("self.") for path, part in parts}
            self.names |= {id(part): name for name, part in self.code.named_predictors()}
            self.settings["usage_tracker"] = StrayCalls()

    def __call__(self, example: Example, repeat: int = 0) -> Result:
        log, steps = CallLog(self.client, self.names, repeat), list[Any]()
        with metered(self.client.through(log.send), self.lm, trace=steps, **self.settings):
            try:
                prediction = usercode.awaited(self.code(**self.keywords(example)))
            except UNREADABLE as error:
                return Result("", log.calls, parse_error=parse_failure(error))
            except (Exception, SystemExit) as error:
                raise crash(self.program, example, self.dataset, error) from error
        result = result_of(prediction, example, self.dataset)
        result.calls = log.calls
        result.demos = [
            (self.names[id(predictor)], {**inputs, **outputs})
            for predictor, inputs, outputs in steps
            if id(predictor) in self.names
        ]
        return result


class CallLog:
    """One row's calls. A request that is made again is sent again, as a new sample."""

    def __init__(self, client: Client, names: dict[int, str], repeat: int) -> None:
        self.client, self.names, self.repeat = client, names, repeat
        self.calls: list[Call] = []
        self.asked: list[Request] = []

    def send(self, request: Request, model: Model) -> Reply:
        if len(self.asked) >= MOST_CALLS:
            raise PromptliftError(f"The program made over {MOST_CALLS:,} calls for one row.")
        draw = self.asked.count(request)
        self.asked.append(request)
        request = request._replace(sample=request.sample + self.repeat + draw * REPEATS_APART)
        reply = self.client(request, model)
        caller = (dspy.settings.caller_modules or [None])[-1]
        stage = self.names.get(id(caller)) or getattr(caller, "name", "call")
        self.calls.append(Call(stage, {}, request, reply, model))
        return reply


def parse_failure(error: Exception) -> str:
    fields = ", ".join(getattr(getattr(error, "signature", None), "output_fields", ()))
    return f"DSPy could not read {fields or 'the answer'} from the reply."


def crash(
    program: UserProgram, example: Example, dataset: Dataset, error: BaseException
) -> PromptliftError:
    what = usercode.failure(error, quote=not dataset.private)
    row = f"row {example.line}" + f" ({clip(example.input)!r})" * (not dataset.private)
    return PromptliftError(f"{program.name} raised {what} on {row} of {dataset.name}.")


def result_of(prediction: Any, example: Example, dataset: Dataset) -> Result:
    """A prediction, with its answer as the text that graders read."""
    answer = answer_in(prediction, example, dataset)
    trace = {}
    if (calls := getattr(answer, "tool_calls", None)) is not None and isinstance(calls, list):
        answer = trace["tool_calls"] = list(map(tool_call, calls))
    text = "" if answer is None else as_text(to_jsonable_python(answer, fallback=str))
    return Result(text, [], trace, prediction)


def tool_call(call: Any) -> dict[str, Any]:
    fields = call if isinstance(call, Mapping) else vars(call)
    return {"name": fields["name"], "arguments": fields.get("args", fields.get("arguments"))}


def answer_in(prediction: Any, example: Example, dataset: Dataset) -> Any:
    """The field that the gold is for: the one of its name, or else the only one."""
    if isinstance(getattr(prediction, "content", None), str) and hasattr(prediction, "type"):
        return prediction if getattr(prediction, "tool_calls", None) else prediction.content
    if dataclasses.is_dataclass(prediction) and not isinstance(prediction, type):
        prediction = vars(prediction)
    if not isinstance(prediction, dspy.Example | Mapping | BaseModel):
        return prediction
    fields, gold = dict(prediction), example.expected
    if len(dataset.gold_columns) == 1 and dataset.gold_columns[0] in fields:
        return fields[dataset.gold_columns[0]]
    own = {name: value for name, value in fields.items() if name not in WORKING} or fields
    if isinstance(gold, dict) and gold.keys() & own.keys():
        return (
            {name: own[name] for name in gold if name in own} if gold.keys() <= own.keys() else own
        )
    if len(own) == 1:
        return next(iter(own.values()))
    if len(usual := [name for name in ANSWER_FIELDS if name in own]) == 1:
        return own[usual[0]]
    if not dataset.grader(dataset.headline or "").built_in or gold is None:
        return own
    raise PromptliftError(
        f"The program gives the fields {', '.join(own)}, and none has the name of the gold's "
        f"column ({', '.join(dataset.gold_columns)}). Name one after it, or give your own --metric."
    )
