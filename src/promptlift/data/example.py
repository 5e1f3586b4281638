"""One row of a dataset, and the hashes that make its handling independent of row order."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from promptlift.data.images import holds_image, with_image_parts
from promptlift.grading.labels import label_key
from promptlift.text import fold

to_json = json.JSONEncoder(ensure_ascii=False).encode
sorted_json = json.JSONEncoder(sort_keys=True).encode


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def folded_text(value: Any) -> str:
    """A value without the differences of case, spacing and Unicode form."""
    return fold(as_text(value))


def as_label(value: Any) -> str:
    """A value in the form in which labels compare."""
    return label_key(as_text(value))


def label_order(label: str) -> tuple[int, str]:
    """A key that sorts words by the alphabet, and then whole numbers by size."""
    return label.isdigit() * len(label), label


@dataclass(slots=True)
class Example:
    id: str
    input: str
    """All the inputs as text, with an image as its digest and a conversation as a transcript."""
    expected: Any = None
    group: str = ""
    """Rows that stand or fall together. The loader fills it for every row."""
    held_out: bool = False
    tags: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """What a user's prompt may name: the row's own variables and its input columns."""
    graders: list[str] = field(default_factory=list)
    grader_options: dict[str, Any] = field(default_factory=dict)
    response_schema: dict[str, Any] | None = None
    line: int = 0
    split: str = ""
    """The side that the file gave the row, if any."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """The inputs by name, as they were given. A user's program is called with them."""
    columns: dict[str, Any] = field(default_factory=dict, repr=False)
    """The whole row as it was given, gold included. A user's metric reads it."""
    tools: list[dict[str, Any]] | None = None
    """The row's own tool definitions, in OpenAI's form."""
    rich_values: dict[str, Any] = field(default_factory=dict, repr=False)
    """The values that are more than `variables` says: images, conversations, nested variables."""

    @property
    def fingerprint(self) -> str:
        """A short hash of the normalised input."""
        return digest(folded_text(self.input))

    @property
    def values(self) -> dict[str, Any]:
        """What a prompt's placeholders are filled with, and so nothing of the gold.

        Each is text, a list of OpenAI's content parts, or a list of its chat messages. Image
        files are read on each use, so that a large set is never in memory at once.
        """
        rich = {name: with_image_parts(value) for name, value in self.rich_values.items()}
        return {**self.variables, "input": self.input, **rich}

    @property
    def image_inputs(self) -> list[str]:
        """The names in `values` that hold an image, found without reading any."""
        return [name for name, value in self.rich_values.items() if holds_image(value)]

    @property
    def conversation(self) -> list[dict[str, Any]]:
        """The chat messages of its input, if that is not plain text."""
        given = self.rich_values.get("input")
        return given if isinstance(given, list) and given and "role" in given[0] else []

    def content(self) -> str:
        """Everything that bears on a measurement, so not the row's place in its file."""
        given = (self.id, self.input, self.expected, self.group, self.split, self.tags)
        grading = (self.graders, self.grader_options, self.response_schema)
        tools = [self.tools] if self.tools else []
        return sorted_json((*given, self.variables, *grading, *tools))


def sample(examples: Iterable[Example], limit: int | None, seed: int = 0) -> list[Example]:
    """A seeded sample, whatever the order of the rows. A larger limit extends a smaller one."""
    return sorted(examples, key=lambda example: digest(f"{seed}:{example.id}"))[:limit]
