"""A run's messages as a promptfoo prompt, in which no text is read as a template."""

import re
from itertools import takewhile
from typing import Any

from promptlift.data.example import to_json
from promptlift.export.arm import Files, json_file
from promptlift.models import Message

JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
TEMPLATE_SYNTAX = re.compile(r"\{(?=[{%#])|(?<=#)\}|\Af(?=ile://)")
"""The first character of whatever Nunjucks or promptfoo would act on."""
OWN_MESSAGES = (
    "{% for message in (row | load).messages %}"
    '{{ message | dump }}{{ "" if loop.last else "," }}'
    "{% endfor %}"
)


def prompt_file(chats: list[list[Message]]) -> tuple[Files, list[list[Any]]]:
    """A prompt that spells out the messages that all rows share, and what each row adds."""
    are_texts = all(len(m) == 2 and isinstance(m["content"], str) for chat in chats for m in chat)
    roles = {tuple(message["role"] for message in chat) for chat in chats}
    return with_own_texts(chats) if are_texts and len(roles) == 1 else with_own_messages(chats)


def with_own_texts(chats: list[list[Message]]) -> tuple[Files, list[list[Any]]]:
    prompt: list[Message] = []
    own: list[list[str]] = [[] for _ in chats]
    for first, *rest in zip(*chats, strict=True):
        if all(message == first for message in rest) and len(prompt) + 1 < len(chats[0]):
            content = TEMPLATE_SYNTAX.sub(r'{{ "\g<0>" }}', first["content"])
        else:
            content = f"{{{{ (row | load).messages[{len(own[0])}] }}}}"
            for texts, message in zip(own, (first, *rest), strict=True):
                texts.append(message["content"])
        prompt.append({"role": first["role"], "content": content})
    return {"prompt.json": json_file(prompt)}, own


def with_own_messages(chats: list[list[Message]]) -> tuple[Files, list[list[Any]]]:
    """For conversations, images and tool calls, which a JSON prompt's texts cannot hold."""
    places = zip(*(chat[:-1] for chat in chats), strict=False)
    shared = [first for first, *_ in takewhile(lambda at: at.count(at[0]) == len(at), places)]
    lines = ["[", *(f"{without_braces(to_json(each))}," for each in shared), OWN_MESSAGES, "]"]
    return {"prompt.j2": "\n".join(lines) + "\n"}, [chat[len(shared) :] for chat in chats]


def without_braces(json_text: str) -> str:
    """The same JSON with no brace in its texts. promptfoo reads even a variable as a template."""
    return JSON_STRING.sub(
        lambda text: text[0].replace("{", r"\u007b").replace("}", r"\u007d"), json_text
    )
