"""A prompt as changes to another, with its long unchanged stretches folded."""

import re
from itertools import groupby
from typing import NamedTuple

from promptlift.history.pairing import Pairing
from promptlift.report.prompts import prompt_diff, prompt_text

LINE_KINDS = {"+": "added", "-": "removed", " ": "kept"}
CONTEXT = 2
FEWEST_FOLDED = 3
ROLE = re.compile(r"(?:(?:system|user|assistant|demo): )?")


class Line(NamedTuple):
    kind: str
    role: str
    """Apart from the text, which may run from right to left."""
    text: str


class Stretch(NamedTuple):
    is_folded: bool
    lines: list[Line]


def prompt_changes(pairing: Pairing) -> list[Stretch]:
    """The second side's prompt. A private dataset gives none, as a prompt may quote its rows."""
    if pairing.is_private:
        return []
    before, after = pairing.before.arm.program, pairing.after.arm.program
    if not (diff := prompt_diff(before, after)):
        return [Stretch(False, [line_of(f" {each}") for each in prompt_text(after).splitlines()])]
    headings = {f" # {name}" for name in after.instructions}

    def is_far_from_changes(at: int) -> bool:
        near = diff[max(0, at - CONTEXT) : at + CONTEXT + 1]
        return diff[at] not in headings and all(each[0] == " " for each in near)

    stretches = []
    for is_far, places in groupby(range(len(diff)), key=is_far_from_changes):
        lines = [line_of(diff[at]) for at in places]
        stretches.append(Stretch(is_far and len(lines) >= FEWEST_FOLDED, lines))
    return stretches


def line_of(marked: str) -> Line:
    _, text = ROLE.split(marked[1:], maxsplit=1)
    return Line(LINE_KINDS[marked[0]], marked[1:].removesuffix(text), text)
