"""What a judge or a person is shown of one reply. It says nothing of the arm that gave it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from promptlift.data import names
from promptlift.data.example import digest, to_json
from promptlift.data.inputs import cell_text

CONTEXTS = names.CONTEXTS | {"document", "documents", "retrieved_contexts", "retrieval_context"}
OUR_TAG = re.compile(r"<(?=[\s/]*(?:context|input|reference|reply)\b)", re.IGNORECASE)


class Case(NamedTuple):
    context: str
    """Empty where the input holds it."""
    input: str
    reference: str
    reply: str

    @property
    def text(self) -> str:
        """Each part between tags, which no part can open or close."""
        parts = zip(self._fields, (OUR_TAG.sub("&lt;", text) for text in self), strict=True)
        return "\n".join(f"<{name}>\n{text}\n</{name}>" for name, text in parts if text)

    @property
    def id(self) -> str:
        """It starts with a letter, or a spreadsheet might read it as a number."""
        return "r" + digest(to_json([self.input.split(), self.reply.split()]))


def reference_of(gold: Any) -> str:
    """A list of texts holds alternatives, which a small model takes for one answer in JSON."""
    has_alternatives = isinstance(gold, list) and all(isinstance(each, str) for each in gold)
    return "\nor\n".join(gold) if has_alternatives else cell_text(gold)


def context_of(columns: Mapping[str, Any], input: str) -> str:
    """The row's context columns, less those that its input already shows."""
    texts = (cell_text(columns[name]) for name in names.called(columns, CONTEXTS))
    return "\n\n".join(text for text in texts if text not in input)
