"""Rows in memory into a table. No library is imported to find out whose objects they are."""

import dataclasses
import datetime
import enum
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from promptlift.data.table import MAX_DEPTH, MAX_ROWS, Record, Table, check_size, table_of
from promptlift.errors import PromptliftError

SCALARS = {str, int, bool}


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

    table = table_of(records(), is_json=True)
    table.marked_inputs = list(marked)
    return table


def _rows(rows: Any) -> Iterable[Any]:
    if is_a(rows, "pandas", "DataFrame"):
        check_size(len(rows), MAX_ROWS, "rows")
        if not rows.columns.is_unique:
            raise PromptliftError("two of its columns have the same name. Rename one.")
        return map(_with_lists, rows.astype(object).where(rows.notna(), None).to_dict("records"))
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


def _with_lists(value: Any) -> Any:
    """pandas reads each list of a Parquet file as an array of objects."""
    if isinstance(value, dict):
        return {key: _with_lists(member) for key, member in value.items()}
    is_list = not isinstance(value, str) and is_a(value, "numpy", "ndarray") and value.dtype == "O"
    return list(map(_with_lists, value)) if is_list else value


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
    """A Hugging Face dataset's rows, with each class by its name."""
    features = dataset.features
    for name, feature in (features or {}).items():
        if is_a(feature, "datasets", "Image") and feature.decode:
            # Its own bytes need neither Pillow nor encoding again.
            dataset = dataset.cast_column(name, dataclasses.replace(feature, decode=False))
    return with_class_names(dataset.with_format(None), features.to_dict() if features else {})


def with_class_names(records: Iterable[Record], features: dict[str, Any]) -> Iterator[Record]:
    """Records with the names that Hugging Face's features give to classes. -1 hides a class."""
    classes = {name: each for name, each in features.items() if "ClassLabel" in repr(each)}
    return (_named(record, classes) if classes else record for record in records)


def _named(value: Any, feature: Any) -> Any:
    if isinstance(feature, list):
        feature = {"feature": feature[0]}
    if not isinstance(feature, dict):
        return value
    if feature.get("_type") == "ClassLabel" and isinstance(value, int):
        return feature["names"][value] if 0 <= value < len(feature["names"]) else None
    if isinstance(value, list):
        return [_named(member, feature.get("feature", feature)) for member in value]
    if isinstance(value, dict):
        members = feature.get("feature", feature) if "_type" in feature else feature
        return {key: _named(member, members.get(key)) for key, member in value.items()}
    return value


def plain(value: Any, depth: int = 0) -> Any:
    """Any value as standard JSON, with null for NaN. It is the same in every process."""
    if value is None or type(value) in SCALARS:
        return value
    if depth > MAX_DEPTH:
        raise PromptliftError(
            f"a value is nested over the limit of {MAX_DEPTH} levels. Flatten it."
        )
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, (list, tuple)):
        return [plain(member, depth + 1) for member in value]
    if isinstance(value, (dict, Mapping)):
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
    name: str = getattr(value, "__qualname__", type(value).__qualname__)
    return public or name
