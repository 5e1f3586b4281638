"""The grader of a whole document, in JSON, YAML, CSV or XML."""

from collections.abc import Iterator
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.grading.base import Score, built_in
from promptlift.grading.reading import ParsedReply
from promptlift.grading.values import canonical
from promptlift.phrasing import clip


def _load(text: str, format: str) -> Any:
    from promptlift.grading.documents import load_document

    return load_document(text, format)


def _document_in(reply: ParsedReply, format: str) -> Any:
    """The last block tagged with the format, else the last block, else the whole text."""
    fences = [fence for fence in reply.fences if fence.tag == format] or reply.fences
    return _load(fences[-1].content if fences else reply.text, format)


def _read_document(reply: ParsedReply, document_format: str) -> str | None:
    try:
        return canonical(_document_in(reply, document_format), ordered=True)
    except ValueError:
        return None


@built_in(reads=_read_document, expects="text")
def same_document(reply: ParsedReply, expected: Any, document_format: str) -> Score:
    """1 if the reply, parsed in the format, holds exactly the gold's data."""
    name = document_format.upper()
    try:
        gold = _load(expected, document_format) if isinstance(expected, str) else expected
    except ValueError as error:
        cause = clip(str(error), 200)
        raise PromptliftError(f"The gold is not valid {name}: {cause}. Correct it.") from None
    try:
        data = _document_in(reply, document_format)
    except ValueError as error:
        return Score(0.0, f"The reply is not valid {name}: {clip(str(error), 200)}.")
    if difference := next(_differences(gold, data, "$"), None):
        return Score(0.0, clip(difference, 400))
    return Score(1.0, f"The {name} holds the right data.")


def _differences(gold: Any, data: Any, path: str) -> Iterator[str]:
    if isinstance(gold, dict) and isinstance(data, dict):
        yield from (f"{path}.{key} is missing." for key in gold if key not in data)
        yield from (f"{path}.{key} should not be there." for key in data if key not in gold)
        for key in filter(data.__contains__, gold):
            yield from _differences(gold[key], data[key], f"{path}.{key}")
    elif isinstance(gold, list) and isinstance(data, list):
        if len(gold) != len(data):
            yield f"{path} has {len(data)} items, not {len(gold)}."
        for index, pair in enumerate(zip(gold, data, strict=False)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif (given := canonical(data, ordered=True)) != (wanted := canonical(gold, ordered=True)):
        yield f"{path} is {clip(given)}, not {clip(wanted)}."
