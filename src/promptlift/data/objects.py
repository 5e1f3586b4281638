"""Rows in memory into a table. No library is imported to find out whose objects they are."""

import dataclasses
import datetime
import enum
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from promptlift.data.table import MAX_DEPTH, MAX_ROWS, Table, check_size, collect
from promptlift.errors import PromptliftError

Record = dict[str, Any]


def is_a(value: Any, library: str, name: str) -> bool:
    """Like isinstance, for a class of a library that may not be loaded."""
    return any(
        kind.__name__ == name and kind.__module__.partition(".")[0] == library
        for kind in type(value).__mro__
    )


def read_objects(rows: Any) -> Table:
    marked: dict[str, None] = {}

    def records() -> Iterator[tuple[int, Record]]:
        for number, row in enumerate(_rows(rows), 1):
            if not isinstance(row, dict) and is_a(row, "dspy", "Example"):
                if row._input_keys:
                    marked.update(dict.fromkeys(row.inputs().keys()))
                row = dict(row.items())
            if not isinstance(row, Mapping):
                raise PromptliftError(
                    f"row {number} is a {type(row).__name__}. Give each row as a dict or a "
                    'dspy.Example, such as {"input": ..., "expected": ...}.'
                )
            is_ready = isinstance(row, dict) and all(isinstance(key, str) for key in row)
            yield number, row if is_ready else {str(key): row[key] for key in row}  # type: ignore[misc]

    table = collect(records(), is_json=True)
    table.marked_inputs = list(marked)
    return table


def _rows(rows: Any) -> Iterable[Any]:
    if is_a(rows, "pandas", "DataFrame"):
        check_size(len(rows), MAX_ROWS, "rows")
        if not rows.columns.is_unique:
            raise PromptliftError("two of its columns have the same name. Rename one.")
        return rows.astype(object).where(rows.notna(), None).to_dict("records")
    if is_a(rows, "datasets", "Dataset") or is_a(rows, "datasets", "IterableDataset"):
        return hub_records(rows)
    if isinstance(rows, Mapping) and all(map(_is_rows, rows.values())):
        return _with_splits(rows)
    if isinstance(rows, Mapping) or not _is_rows(rows):
        raise PromptliftError(
            f"a {type(rows).__name__} is not a set of rows. Give a path, a list of dicts or of "
            "dspy.Example, a pandas DataFrame or a Hugging Face dataset."
        )
    return rows


def _is_rows(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _with_splits(splits: Mapping[str, Any]) -> Iterator[Any]:
    for side, rows in splits.items():
        for row in _rows(rows):
            if isinstance(row, Mapping):
                yield {"split": str(side), **row}
            else:
                yield row.copy(split=side) if is_a(row, "dspy", "Example") else row


def hub_records(dataset: Any) -> Iterator[Record]:
    """A Hugging Face dataset's rows, with each class by its name, and a hidden one (-1) as None."""
    features = dataset.features or {}
    classes = {name: feature for name, feature in features.items() if _has_classes(feature)}
    for name, feature in features.items():
        if is_a(feature, "datasets", "Image"):  # Its own bytes need neither Pillow nor encoding.
            dataset = dataset.cast_column(name, dataclasses.replace(feature, decode=False))
    for record in dataset.with_format(None):
        yield record | {name: _named(record[name], each) for name, each in classes.items()}


def _has_classes(feature: Any) -> bool:
    if isinstance(feature, dict):
        return any(map(_has_classes, feature.values()))
    return (
        _has_classes(feature.feature) if hasattr(feature, "feature") else hasattr(feature, "names")
    )


def _named(value: Any, feature: Any) -> Any:
    if isinstance(value, dict) and isinstance(feature, dict):
        return {key: _named(member, feature.get(key)) for key, member in value.items()}
    if isinstance(value, list) and hasattr(feature, "feature"):
        return [_named(member, feature.feature) for member in value]
    if isinstance(value, int) and hasattr(feature, "names"):
        return feature.names[value] if value >= 0 else None
    return value


def plain(value: Any, depth: int = 0) -> Any:
    """Any value as standard JSON, with null for NaN. It is the same in every process."""
    if value is None or type(value) in (str, int, bool):
        return value
    if depth > MAX_DEPTH:
        raise PromptliftError(
            f"a value is nested over the limit of {MAX_DEPTH} levels. Flatten it."
        )
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [plain(member, depth + 1) for member in value]
    if isinstance(value, Mapping):
        return {str(key): plain(member, depth + 1) for key, member in value.items()}
    return plain(_simpler(value), depth + 1)


def _simpler(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    for method in ("tolist", "model_dump", "toDict", "to_dict"):
        if hasattr(type(value), method):
            return getattr(value, method)()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if " at 0x" not in (text := str(value)):
        return text
    # An address differs from run to run, and would change the row's id.
    fields = getattr(value, "__dict__", {})
    public = {name: member for name, member in fields.items() if not name.startswith("_")}
    return public or getattr(value, "__qualname__", type(value).__qualname__)
