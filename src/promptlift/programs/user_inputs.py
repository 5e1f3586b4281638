"""Rows in the names and types that a user's module or function declares."""

import inspect
import typing
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import dspy
from pydantic import TypeAdapter

from promptlift.data import Dataset, Example
from promptlift.errors import PromptliftError
from promptlift.models.messages import images_of, text_of
from promptlift.programs.user_objects import as_json, parameters_of, with_code
from promptlift.programs.user_program import UserProgram


def keywords_of(code: Any) -> Callable[[Example], dict[str, Any]]:
    """A function from a row to the keywords of a call. A table's cells are all text."""
    declared = {name: kind for name, kind in declared_types(code).items() if kind not in (str, Any)}
    readers = {name: reader_for(kind, code) for name, kind in declared.items()}

    parameters = parameters_of(code)

    def keywords(example: Example) -> dict[str, Any]:
        given = {}
        for column, name in parameter_names(list(example.inputs), parameters).items():
            value = example.inputs[column]
            given[name] = (
                readers[name](value, example.values.get(column)) if name in readers else value
            )
        return given

    return keywords


def parameter_names(columns: list[str], parameters: dict[str, bool] | None) -> dict[str, str]:
    """Each input goes by its name. A lone input also fills a lone parameter of another."""
    required = [name for name, is_required in (parameters or {}).items() if is_required]
    if len(columns) == len(required) == 1 and columns[0] not in (parameters or ()):
        return {columns[0]: required[0]}
    return dict(zip(columns, columns, strict=True))


def check_inputs(program: UserProgram, columns: list[str]) -> None:
    """Refuse rows that the code cannot be called with."""
    if (parameters := parameters_of(program.attached)) is None:
        return
    names = set(parameter_names(columns, parameters).values())
    missing = [
        name for name, is_required in parameters.items() if is_required and name not in names
    ]
    if missing or not (names <= parameters.keys() or takes_any_keyword(program.attached)):
        raise PromptliftError(
            f"{program.name} takes {', '.join(parameters)}, but the rows' inputs are "
            f"{', '.join(columns)}. Give the columns those names, or choose them with --input."
        )


def takes_any_keyword(code: Any) -> bool:
    """A bare predictor takes any too, but sends none that its signature lacks."""
    function = getattr(type(code), "forward", code) if isinstance(code, dspy.Module) else code
    is_dspys = getattr(function, "__module__", "").startswith("dspy.")
    return not is_dspys and inspect.getfullargspec(function).varkw is not None


def declared_types(code: Any) -> dict[str, Any]:
    """From the code's annotations, and else from its predictors' fields of the same name."""
    is_module = isinstance(code, dspy.Module)
    declared = {
        name: field.annotation
        for predictor in (reversed(code.predictors()) if is_module else ())
        for name, field in predictor.signature.input_fields.items()
    }
    with suppress(NameError, TypeError, AttributeError):  # Annotations need not resolve.
        declared |= typing.get_type_hints(type(code).forward if is_module else code)
    return declared


def reader_for(kind: Any, code: Any) -> Callable[[Any, Any], Any]:
    """It takes a value as it was given and as a prompt would send it."""

    def read(given: Any, sent: Any) -> Any:
        if inspect.isclass(kind) and not typing.get_args(kind) and isinstance(given, kind):
            return given
        if kind is dspy.Image and isinstance(sent, list):
            return dspy.Image(images_of({"content": sent})[0])
        if kind is dspy.History and isinstance(sent, list):
            return history_of(sent, code)
        with suppress(Exception):  # A value that does not fit goes as it is, as in DSPy.
            checked = TypeAdapter(kind)
            is_json = isinstance(given, str) and given.lstrip().startswith(("[", "{"))
            return checked.validate_json(given) if is_json else checked.validate_python(given)
        return given

    return read


def history_of(messages: list[dict[str, Any]], module: Any) -> Any:
    """Chat messages as DSPy's turns, under the first input and the last output of the predictor."""
    signatures = (predictor.signature for predictor in module.predictors())
    signature = next(s for s in signatures if dspy.History in _types(s.input_fields).values())
    asks = next(name for name, kind in _types(signature.input_fields).items() if kind is str)
    fields = {"user": asks, "assistant": list(signature.output_fields)[-1]}
    turns: list[dict[str, str]] = []
    for message in messages:
        if name := fields.get(message["role"]):
            if not turns or name == asks or name in turns[-1]:
                turns.append({})
            turns[-1][name] = text_of(message)
    return dspy.History(messages=turns)


def _types(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: field.annotation for name, field in fields.items()}


def examples_for(module: Any, rows: Sequence[Example], dataset: Dataset) -> list[dspy.Example]:
    """Rows as DSPy's optimizers take them. The gold also has the name of the answer's field."""
    keywords, predictors = keywords_of(module), module.predictors()
    outputs = [name for each in predictors for name in each.signature.output_fields]
    last = list(predictors[-1].signature.output_fields)[-1]
    examples = []
    for row in rows:
        gold = row.expected
        answer = gold if isinstance(gold, dict) and gold.keys() <= set(outputs) else {last: gold}
        if len(dataset.gold_columns) == 1 and dataset.gold_columns[0] in outputs:
            answer = {dataset.gold_columns[0]: gold}
        # Any other column would reach a proposer, and be saved with each demo.
        fields = {name: value for name, value in row.columns.items() if name in outputs}
        inputs = keywords(row)
        fields = inputs | fields | (answer if gold is not None else {}) | inputs
        examples.append(dspy.Example(fields).with_inputs(*inputs))
    return examples


def labelled_demos(
    program: UserProgram, rows: Sequence[Example], dataset: Dataset
) -> dict[str, list[dict[str, Any]]]:
    """For each predictor, the rows that hold one of its inputs and one of its outputs."""
    module = with_code(program).attached
    examples, demos = examples_for(module, rows, dataset), {}
    for name, predictor in module.named_predictors():
        given, gives = predictor.signature.input_fields, predictor.signature.output_fields
        shown = [
            {field: example[field] for field in (*given, *gives) if field in example}
            for example in examples
            if given.keys() & example.keys() and gives.keys() & example.keys()
        ]
        if shown:
            demos[name] = as_json(shown)
    return demos
