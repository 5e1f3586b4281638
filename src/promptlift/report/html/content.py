"""Inputs and replies as what they are: conversations, images, tool calls and text."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from promptlift.data import Example
from promptlift.data.example import as_text
from promptlift.data.images import ImageReader
from promptlift.errors import PromptliftError
from promptlift.grading.values import as_list
from promptlift.history.pairing import RowAnswers
from promptlift.models import Message
from promptlift.models.failures import parse_json
from promptlift.models.messages import calls_of, images_of, parts_of, text_of

FOLDED_CHARACTERS, FOLDED_LINES = 1200, 20
INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,")
QUOTED = re.compile(r'("[^"\n]*")')


class Turn(NamedTuple):
    role: str
    text: str
    images: list[str]
    """Data URLs. An image on the web is named in the text, as the page loads nothing."""
    calls: list[dict[str, Any]]

    @classmethod
    def of(cls, message: Message) -> "Turn":
        urls = images_of(message)
        named = (f"\n[image at {url[:200]}]" for url in urls if not INLINE_IMAGE.match(url))
        text, images = text_of(message) + "".join(named), list(filter(INLINE_IMAGE.match, urls))
        return cls(message["role"], text, images, list(map(dict, calls_of(message))))


def input_turns(row: RowAnswers) -> list[Turn]:
    """A stored row knows an image by its digest. The image itself is in what was sent."""
    if not (given := row.example.rich_values.get("input")):
        return []
    sent = images_sent(row)

    def as_part(part: dict[str, Any]) -> dict[str, Any]:
        if "digest" not in part:
            return part
        if url := sent.get(part["digest"]):
            return {"type": "image_url", "image_url": url}
        return {"type": "text", "text": "[image]"}

    messages = row.example.conversation or [{"role": "user", "content": given}]
    return [Turn.of(each | {"content": list(map(as_part, parts_of(each)))}) for each in messages]


def images_sent(row: RowAnswers) -> dict[str, str]:
    calls, found = row.answers[0].repeats[0].calls, {}
    for url in {url for call in calls for each in call.messages for url in images_of(each)}:
        if url.startswith(("data:", "http://", "https://")):
            with suppress(PromptliftError):
                found[ImageReader(None, private=False).read(url).digest] = url
    return found


def input_gist(example: Example) -> str:
    """Of a conversation, the turn that is answered, since their starts are often alike."""
    if not (turns := example.conversation):
        return example.input
    text = "".join(part.get("text", "[image]") for part in parts_of(turns[-1]))
    return f"(turn {len(turns)}) {text}"


def tool_calls(value: Any) -> list[dict[str, Any]]:
    """The calls that a gold or a reply consists of, if it does."""
    calls = as_list(parse_json(value) if isinstance(value, str) else value)
    are_calls = (isinstance(each, dict) and each.keys() == {"name", "arguments"} for each in calls)
    return calls if all(are_calls) else []


def answer_text(value: Any) -> str:
    calls = (f"{call['name']}({as_text(call['arguments'])})" for call in tool_calls(value))
    return "\n".join(calls) or ("none" if value is None else as_text(value))


def folded(text: str) -> tuple[str, str]:
    """The start that is shown, and the rest."""
    start = "\n".join(text[:FOLDED_CHARACTERS].split("\n")[:FOLDED_LINES])
    return (start, text[len(start) :]) if len(text) > len(start) * 1.5 else (text, "")


def isolated(reason: str) -> Markup:
    """Each quotation keeps its own direction, or two in Arabic would change places."""
    parts = enumerate(QUOTED.split(reason))
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(p) if at % 2 else escape(p) for at, p in parts
    )
