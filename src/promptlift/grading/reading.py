"""A reply, read once for all graders."""

import re
from functools import cached_property
from typing import Any

from promptlift.grading.fences import PYTHON_TAGS, Fence, find_fences
from promptlift.grading.jsontext import MISSING, json_in_prose, parse_json
from promptlift.grading.thinking import without_thinking
from promptlift.grading.values import canonical_text
from promptlift.text import lazy_pattern, nfc

LONGEST_PROSE = 20_000
"""An answer is searched for in no more characters than this, at either end of a reply."""
HEDGE = lazy_pattern(r"\b(?:or|maybe|perhaps|possibly|but|however)\b", re.IGNORECASE)
RETRACTION = lazy_pattern(r"\b(?:wait|actually|correction|on second thought)\b", re.IGNORECASE)
ANSWER_FIELDS = ("answer", "label", "category", "class")
_MARKER = lazy_pattern(
    r"""(?P<boxed>\\boxed[ ]?\{)
      | <answer> | <\|begin_of_box\|>
      | (?<!\#)\#{4,}+ (?![ *]*+step[ ]\d) (?:[ *]*+(?:final[ ])?answer[ *\r]*+$)?
      | (?<![^\W_]) (?: (?:answer|label|category|ответ)[*_]{0,3}[ ]?:
                      | answer[*_]{0,3}[ ]is(?![^\W_])[*_]{0,3}[ ]?:? )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# Before the answer may come the marker's closing emphasis, blank lines and a block's opening.
_MARKED_LINE = lazy_pattern(r"(?:[*_]++(?!\S))?(?:\s++|(?:```\w*+|\$\$|\\\[)(?=\r?\n))*+(.*)")
_MARKER_END = lazy_pattern(r"</answer>|<\|end_of_box\|>", re.IGNORECASE)
_LATEX_TEXT = lazy_pattern(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*+)\}")
_BRACE = lazy_pattern(r"\\.|[{}]")


def answer_field(data: Any) -> Any:
    """The field of a JSON object that holds the answer, or MISSING."""
    if not isinstance(data, dict):
        return MISSING
    fields = {str(key).lower(): value for key, value in data.items()}
    only = next(iter(data.values())) if len(data) == 1 else MISSING
    return next((fields[key] for key in ANSWER_FIELDS if key in fields), only)


class ParsedReply:
    """The views of a reply that graders read. Each is worked out when first needed."""

    def __init__(self, raw: str) -> None:
        self.raw = raw

    @cached_property
    def text(self) -> str:
        """The reply without its thinking, in NFC, trimmed."""
        return nfc(without_thinking(self.raw)).strip()

    @cached_property
    def fences(self) -> list[Fence]:
        return list(find_fences(self.text))

    @property
    def only_fence(self) -> Fence | None:
        """The fenced block that is the whole of the text, if there is one."""
        whole = self.fences and (self.fences[0].start, self.fences[0].end) == (0, len(self.text))
        return self.fences[0] if whole else None

    @property
    def body(self) -> str:
        """The text, unwrapped if the whole of it is one fenced block."""
        return fence.content if (fence := self.only_fence) else self.text

    @cached_property
    def whole_json(self) -> Any:
        """The text parsed as JSON, or MISSING."""
        return parse_json(self.text)

    @cached_property
    def _data(self) -> Any:
        if self.whole_json is not MISSING:
            return self.whole_json
        for fence in reversed(self.fences):
            if (value := parse_json(fence.content)) is not MISSING:
                return value
        return json_in_prose(self.text)

    @property
    def has_data(self) -> bool:
        return self._data is not MISSING

    @property
    def data(self) -> Any:
        """The reply's JSON value. `has_data` tells a JSON null from no JSON."""
        return self._data if self.has_data else None

    @cached_property
    def field(self) -> Any:
        """The answer field of the data, or MISSING."""
        return answer_field(self.data)

    @property
    def has_field(self) -> bool:
        return self.field is not MISSING

    @property
    def field_or_body(self) -> str:
        return self.body if self.field is MISSING else canonical_text(self.field).strip()

    @cached_property
    def marked(self) -> tuple[int, int] | None:
        """The span of the body that its last marker, such as `Answer:`, points to."""
        body = self.body
        limit = len(body)
        markers = list(_MARKER.finditer(body, max(limit - LONGEST_PROSE, 0)))
        if not markers and limit > LONGEST_PROSE:
            markers = list(_MARKER.finditer(body, 0, LONGEST_PROSE))
        for marker in reversed(markers):
            if not marker["boxed"]:
                line = _MARKED_LINE.match(body, marker.end())
                if line and (closing := _MARKER_END.search(body, *line.span(1))):
                    return line.start(1), closing.start()
                return line.span(1) if line else None
            if end := closing_brace(body, marker.end(), limit):
                return marker.end(), end
            limit = marker.start()  # A box around an unclosed one cannot close either.
        return None

    @cached_property
    def answer(self) -> str:
        """The answer field, else what the last marker gives, else the body."""
        if self.field is not MISSING or not self.marked:
            return self.field_or_body
        return _LATEX_TEXT.sub(r"\1", self.body[slice(*self.marked)]).strip()

    @cached_property
    def code_blocks(self) -> list[str]:
        """The blocks tagged as Python, else the untagged ones, else the text."""
        tagged = [f.content for f in self.fences if f.tag in PYTHON_TAGS]
        return tagged or [f.content for f in self.fences if not f.tag] or [self.text]

    @property
    def code(self) -> str:
        return "\n\n".join(self.code_blocks)


def closing_brace(text: str, start: int, limit: int) -> int | None:
    """Where the brace that opens just before `start` closes. In LaTeX, `\\{` is only text."""
    depth = 1
    for brace in _BRACE.finditer(text, start, limit):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return None
