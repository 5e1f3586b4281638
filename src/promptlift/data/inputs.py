"""A row's inputs as one text, and as what a model is sent: text, content parts or turns."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from promptlift.data import chat
from promptlift.data.example import Example, as_text
from promptlift.data.images import Image, ImageReader, is_image, names_image
from promptlift.data.objects import plain
from promptlift.data.table import is_blank, spread
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.grading.values import as_list

Parts = list[dict[str, Any] | Image]
TEXT_PARTS = ("text", "input_text", "output_text")
IMAGE_PARTS = ("image_url", "input_image", "image")


class Turns(list[chat.Message]):
    """A conversation, as against a list of content parts."""


class Options(list[Any]):
    """The options of a multiple-choice question, each shown on a new line with its letter."""


def image_columns(examples: list[Example]) -> list[str]:
    """The inputs that mostly hold paths or URLs of images. A stray one among texts is text."""
    some = spread(examples)
    names = dict.fromkeys(name for example in some for name in example.inputs)
    return [name for name in names if _names_images([each.inputs.get(name) for each in some])]


def write_inputs(examples: list[Example], images: ImageReader, of_images: Collection[str]) -> None:
    """Fill in each example's `input` and `values` from its `inputs`."""
    for example in examples:
        if not of_images and all(type(value) is str for value in example.inputs.values()):
            _write(example, example.inputs)
            continue
        with errors_about(f"line {example.line}" if example.line else "The inputs"):
            values = {
                name: _value(example, name, images, name in of_images) for name in example.inputs
            }
        _write(example, {name: _as_text(value) for name, value in values.items()})
        if rich := {name: value for name, value in values.items() if not isinstance(value, str)}:
            example.rich_values |= rich | {"input": _whole(values)}


def cell_text(cell: Any) -> str:
    return "" if (value := plain(cell)) is None else as_text(value)


def _write(example: Example, texts: dict[str, str]) -> None:
    example.input = chat.labelled(texts)
    example.variables = {n: text for n, text in texts.items() if n != "input"} | example.variables


def _names_images(cells: list[Any]) -> bool:
    filled = [each for cell in cells for each in as_list(cell) if not is_blank(each)]
    return sum(map(names_image, filled)) > len(filled) / 2


def _value(example: Example, name: str, images: ImageReader, of_images: bool) -> Any:
    cell = example.inputs[name]
    if isinstance(cell, Options):
        return "".join(f"\n{chr(65 + at)}. {cell_text(each)}" for at, each in enumerate(cell))
    if chat.is_history(cell):
        cell = Turns(chat.history_turns(cell, example.inputs))
    if isinstance(cell, Turns) or chat.is_conversation(cell):
        return Turns(_message(message, images) for message in chat.as_messages(cell))
    if _are_parts(cell):
        return [_part(part, images) for part in cell]
    members = [each for each in as_list(cell) if not is_blank(each)]
    if of_images or (members and all(map(is_image, members))):
        found = [images.read(each) for each in members]
        if images.data_file and found and all(isinstance(each.source, Path) for each in found):
            # A user's program does not know which folder the paths start from.
            files = [str(each.source) for each in found]
            example.inputs[name] = files if isinstance(cell, list) else files[0]
        return found or ""
    return cell_text(cell)


def _are_parts(cell: Any) -> bool:
    def is_part(part: Any) -> bool:
        kind = part.get("type") if isinstance(part, dict) else None
        return kind in ("image_url", "input_image") or (kind in TEXT_PARTS and "text" in part)

    return isinstance(cell, list) and bool(cell) and all(map(is_part, cell))


def _message(message: chat.Message, images: ImageReader) -> chat.Message:
    content = message["content"]
    if isinstance(content, list) and (message["role"] != "tool" or _are_parts(content)):
        return message | {"content": [_part(part, images) for part in content]}
    if content is None and "tool_calls" in message:
        return message
    return message | {"content": cell_text(content)}


def _part(part: Any, images: ImageReader) -> dict[str, Any] | Image:
    if not isinstance(part, dict):
        return images.read(part) if is_image(part) else _text_part(cell_text(part))
    if part.get("type") in TEXT_PARTS:
        return _text_part(cell_text(part.get("text")))
    image = part.get("image_url") or part.get("image") or part.get("url")
    if part.get("type") not in IMAGE_PARTS or image is None:
        raise PromptliftError(
            'a content part is neither {"type": "text", "text": ...} nor {"type": "image_url", '
            '"image_url": {"url": ...}}. Only text and images can be sent.'
        )
    if isinstance(image, dict) and "url" in image:
        return images.read(image["url"], image.get("detail"))
    return images.read(image, part.get("detail"))


def _text_part(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _as_text(value: Any) -> str:
    if isinstance(value, Turns):
        return "\n".join(map(_turn_text, value))
    if isinstance(value, list):
        return "\n".join(str(part) if isinstance(part, Image) else part["text"] for part in value)
    return value or ""


def _turn_text(turn: chat.Message) -> str:
    functions = (call["function"] for call in turn.get("tool_calls", ()))
    calls = (f"[calls {each['name']} with {each['arguments']}]" for each in functions)
    return f"{turn['role']}: " + " ".join(filter(None, (_as_text(turn["content"]), *calls)))


def _whole(values: dict[str, Any]) -> Any:
    """The conversations, and then one user turn of the other inputs."""
    turns = Turns(turn for value in values.values() if isinstance(value, Turns) for turn in value)
    content = _content({n: value for n, value in values.items() if not isinstance(value, Turns)})
    if not turns:
        return content
    if content:
        return [*turns, {"role": "user", "content": content}]
    if turns[-1]["role"] in ("user", "tool"):
        return turns
    if turns[-1]["role"] != "assistant":
        # Some files put the question in a system turn, and most models need a user's.
        return [*turns[:-1], turns[-1] | {"role": "user"}]
    # It awaits no reply, so it is the thing to be read, as when conversations are rated.
    contents = (turn["content"] for turn in turns if isinstance(turn["content"], list))
    shown = [part for parts in contents for part in parts if isinstance(part, Image)]
    return [_text_part(_as_text(turns)), *shown] if shown else _as_text(turns)


def _content(values: dict[str, Any]) -> str | Parts:
    if all(isinstance(value, str) for value in values.values()):
        return chat.labelled(values)
    if len(values) == 1:
        return next(iter(values.values()))
    parts: Parts = []
    for name, value in values.items():
        if isinstance(value, list):
            parts += [_text_part(f"{name}:"), *value]
        elif value.strip():
            parts.append(_text_part(f"{name}: {value}"))
    return parts
