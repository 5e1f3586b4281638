"""Files into tables. Values stay as typed; what they mean is decided later."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_jsonable_python

from promptlift.data import conll
from promptlift.data.delimited import parse_delimited
from promptlift.data.images import with_data_urls
from promptlift.data.objects import with_class_names
from promptlift.data.read_options import ReadOptions
from promptlift.data.table import MAX_BYTES, MAX_ROWS, Row, Table, check_size, table_of
from promptlift.data.workbooks import read_workbook
from promptlift.errors import PromptliftError
from promptlift.files import decoded


def read_table(path: Path, options: ReadOptions) -> Table:
    """Read a file of any supported type."""
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise PromptliftError(f"its type is unknown. Save it as one of: {', '.join(READERS)}.")
    check_size(path.stat().st_size, MAX_BYTES, "bytes")
    if options.sheet and READERS[suffix] is not read_workbook:
        raise PromptliftError("only an xlsx file has sheets. Leave out --sheet.")
    if options.header_row is not None and READERS[suffix] not in (read_workbook, _read_delimited):
        raise PromptliftError("only a CSV, TSV or xlsx file has a header. Leave out --header-row.")
    return READERS[suffix](path, options)


def text_of(path: Path) -> str:
    """A data file's text. As with every fault in here, the caller says which file it is in."""
    try:
        return decoded(path.read_bytes())
    except OSError as error:
        raise PromptliftError(f"it cannot be read: {error.strerror}.") from None


def _read_unfenced(path: Path) -> str:
    """The text, without the code fence that comes with rows pasted from a chat."""
    text = text_of(path)
    if opening := re.match(r"\s*```\w*(?=\n)", text):
        return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    return text


def _read_json(path: Path, options: ReadOptions) -> Table:
    """One object a line, or one document, whichever the extension says."""
    text = _read_unfenced(path)
    is_document = re.match(r"\s*(\[|\{\s*\n)", text)
    if not is_document and (path.suffix.lower() != ".json" or re.search(r"\}\s*\n\{", text)):
        return table_of(_json_lines(text), is_json=True)
    try:
        document = from_json(text) if text.strip() else []
    except ValueError as error:
        raise PromptliftError(f"it is not valid JSON: {error}. Correct that line.") from None
    return table_of(_objects(enumerate(_records(document), 1), "item"), is_json=True)


def _json_lines(text: str) -> Iterator[Row]:
    def values() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(text.split("\n"), 1):
            if (line := line.strip().lstrip("\ufeff")) and not line.startswith(("#", "//")):
                try:
                    yield number, from_json(line)
                except ValueError as error:
                    cause = str(error).replace("line 1 ", "")
                    raise PromptliftError(
                        f"line {number} is not valid JSON: {cause}. Write one object on each line."
                    ) from None

    return _objects(values(), "line")


def _objects(values: Iterator[tuple[int, Any]], unit: str) -> Iterator[Row]:
    for number, value in values:
        if not isinstance(value, dict):
            raise PromptliftError(
                f'{unit} {number} is not an object. Write {{"input": ..., "expected": ...}}.'
            )
        yield number, value


def _records(document: Any) -> list[Any]:
    """The rows of a JSON document: a list, one under a key, one for each split, or columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("input"), str):
        return [document]
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    }
    if len(lists) > 1 and "train" in lists:
        return [{"split": side, **row} for side, rows in lists.items() for row in rows]
    if len(lists) == 1 and "input" not in document:
        return next(iter(lists.values()))
    columns = [dict(enumerate(v)) if isinstance(v, list) else v for v in document.values()]
    if columns and all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        if all(str(index).isdecimal() for index in columns[0]):
            return [dict(zip(document, (c[i] for c in columns), strict=True)) for i in columns[0]]
        return [{"id": key, **row} for key, row in document.items()]
    return [document]


def _read_parquet(path: Path, options: ReadOptions) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, MAX_ROWS, "rows")
            rows: list[dict[str, Any]] = []
            unpacked = 0
            for batch in file.iter_batches(batch_size=256):
                unpacked += batch.nbytes
                check_size(unpacked, MAX_BYTES, "bytes unpacked")
                records = list(map(with_data_urls, batch.to_pylist()))
                rows += to_jsonable_python(records, bytes_mode="base64")
            metadata = file.schema_arrow.metadata or {}
    except (pyarrow.ArrowException, OSError) as error:
        raise PromptliftError(f"it is not a readable Parquet file: {error}") from None
    # Hugging Face stores a class as a number, and its name in the file's metadata.
    features = from_json(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return table_of(enumerate(with_class_names(rows, features), 1))


def _read_delimited(path: Path, options: ReadOptions) -> Table:
    return parse_delimited(_read_unfenced(path), options, tabs=path.suffix.lower() != ".csv")


def _read_conll(path: Path, options: ReadOptions) -> Table:
    return table_of(conll.examples(text_of(path)), is_json=True)


READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    ".jsonl": _read_json,
    ".ndjson": _read_json,
    ".json": _read_json,
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".txt": _read_delimited,
    ".xlsx": read_workbook,
    ".parquet": _read_parquet,
    ".conll": _read_conll,
    ".iob": _read_conll,
    ".bio": _read_conll,
}
