"""Chat files, such as OpenAI's for fine-tuning and ShareGPT's, and histories beside a question."""

from collections.abc import Callable
from functools import partial
from typing import Any

from promptlift.data import chat, names
from promptlift.data.cells import unpacked
from promptlift.data.example import Example
from promptlift.data.inputs import Turns, cell_text
from promptlift.data.layouts.draft import Draft
from promptlift.data.table import is_blank, spread
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.grading.values import as_list
from promptlift.text import occurs

IMAGE_MARK = "<image>"


def read_conversations(draft: Draft) -> None:
    columns = draft.columns
    keywords = {name: columns.keywords.get(name, name) for name in columns.input}
    of_turns = [name for name in columns.input if _holds_turns(draft, name)]
    for name in of_turns:
        for example in draft.examples:
            with errors_about(f"line {example.line}"):
                example.inputs[keywords[name]] = _turns(example.inputs.get(keywords[name]), name)
    if draft.options.parameters is None and of_turns:
        for name in names.called(columns.input, names.SYSTEM):
            for example in draft.examples:
                text = cell_text(example.inputs[name])
                example.inputs[name] = Turns([{"role": "system", "content": text}] if text else [])
        if columns.input[-1] in of_turns:
            for name in names.called(columns.input, names.IMAGES):
                for example in draft.examples:
                    _attach(example.inputs.pop(name), example.inputs[columns.input[-1]])
    some = spread(draft.examples)
    if columns.expected and columns.expected[0] in of_turns:
        _grade_by(draft, partial(_take_reply, name=keywords[columns.expected[0]]))
    elif any(chat.ends_in_reply(row.expected) and len(row.expected) == 1 for row in some):
        _grade_by(draft, _completion)
    elif of_turns[-1:] == columns.input[-1:] and _gives_away(some, keywords[of_turns[-1]]):
        for example in draft.examples:
            if chat.ends_in_reply(turns := example.inputs[keywords[of_turns[-1]]]):
                turns.pop()
        draft.notes.append("Layout: conversations. The last turn states the gold, and is not sent.")


def _holds_turns(draft: Draft, column: str) -> bool:
    cells = [cell for cell in map(unpacked, draft.table.sample(column)) if not _is_empty(cell)]
    is_history = bool(names.called([column], names.HISTORIES))
    found = sum(chat.is_conversation(cell) or (is_history and _are_pairs(cell)) for cell in cells)
    return found > len(cells) / 2 or (is_history and not cells)


def _is_empty(cell: Any) -> bool:
    return is_blank(cell) or (isinstance(cell, list) and not cell)


def _are_pairs(cell: Any) -> bool:
    return isinstance(cell, list) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in cell
    )


def _turns(cell: Any, column: str) -> Turns:
    cell = unpacked(cell)
    if _is_empty(cell) or chat.is_conversation(cell):
        return Turns(cell if isinstance(cell, list) else [])
    if isinstance(cell, str):
        return Turns([{"role": "user", "content": cell}])
    if _are_pairs(cell):
        return Turns(
            {"role": role, "content": text}
            for pair in cell
            for role, text in zip(("user", "assistant"), pair, strict=True)
        )
    raise PromptliftError(
        f"{column!r} is not a conversation, as it is in other rows. Give each turn a content and "
        "a role: system, user, assistant or tool."
    )


def _attach(images: Any, turns: Turns) -> None:
    """Put a row's images into the user's turns: where `<image>` stands, as in LLaVA, or first."""
    given = as_list(unpacked(images))
    waiting = [{"type": "image", "image": image} for image in given if not is_blank(image)]
    turns[:] = chat.as_messages(turns)
    asked = [turn for turn in turns if turn["role"] == "user"]
    for turn in asked:
        content = turn["content"]
        texts = content.split(IMAGE_MARK) if isinstance(content, str) else []
        if waiting and len(texts) > 1:
            turn["content"] = []
            for at, text in enumerate(texts):
                turn["content"] += [waiting.pop(0)] if at and waiting else []
                turn["content"] += [text.strip()] if text.strip() else []
    if waiting and asked:
        content = asked[0]["content"]
        asked[0]["content"] = waiting + as_list(content)


def _gives_away(examples: list[Example], name: str) -> bool:
    """Whether most conversations end in a reply that states their row's gold."""

    def states_gold(example: Example) -> bool:
        turns, gold = example.inputs[name], example.expected
        if gold is None or not chat.ends_in_reply(turns):
            return False
        return occurs(cell_text(gold), cell_text(turns[-1].get("content", turns[-1].get("value"))))

    return sum(map(states_gold, examples)) > len(examples) / 2


def _grade_by(draft: Draft, reply_of: Callable[[Example], chat.Message | None]) -> None:
    """Make an assistant turn the gold of each row."""
    replies = []
    for example in draft.examples:
        with errors_about(f"line {example.line}"):
            replies.append(reply_of(example))
    calls_tools = any(reply and "tool_calls" in reply for reply in replies)
    for example, reply in zip(draft.examples, replies, strict=True):
        with errors_about(f"line {example.line}"):
            example.expected = reply and (_calls(reply) if calls_tools else _text(reply))
    if calls_tools:
        draft.hints.graders = ["tool_calls"]
    gold = "the calls in the last assistant turn" if calls_tools else "the last assistant turn"
    draft.notes.append(f"Layout: conversations. The gold is {gold}.")


def _completion(example: Example) -> chat.Message | None:
    return chat.as_messages(example.expected)[-1] if chat.ends_in_reply(example.expected) else None


def _take_reply(example: Example, name: str) -> chat.Message | None:
    """Cut a conversation before its last assistant turn, and give that turn."""
    messages = chat.as_messages(example.inputs[name])
    for at in reversed(range(len(messages))):
        if messages[at]["role"] == "assistant":
            example.inputs[name] = Turns(messages[:at])
            return messages[at]
    return None


def _text(reply: chat.Message) -> Any:
    content = reply["content"]
    if isinstance(content, list) and all(isinstance(p, dict) and "text" in p for p in content):
        return "".join(cell_text(part["text"]) for part in content)
    return cell_text(content) or None


def _calls(reply: chat.Message) -> list[dict[str, Any]]:
    functions = [call["function"] for call in reply.get("tool_calls", ())]
    calls = [each | {"arguments": unpacked(each["arguments"])} for each in functions]
    if not all(isinstance(call["arguments"], dict) for call in calls):
        raise PromptliftError("a tool call's arguments are not a JSON object. Correct them.")
    return calls
