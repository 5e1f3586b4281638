"""Divides a program into the parts that can be cut: sections of text, and demos."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from promptlift.programs import AnyProgram, Program, Stage
from promptlift.programs.render import PLACEHOLDER

SECTION_START = re.compile(
    r"```.*?```"  # Matched only so that nothing inside it starts a section.
    r"|(?P<gap>\n\s*\n"  # A paragraph,
    r"|\n(?=(?:[-*•]|\d+[.)]) )"  # an item of a list,
    r"|(?<=[.!?。])\n(?=\w)(?!\w[\w ]{0,20}:))",  # or a line of prose.
    re.DOTALL,
)
FIELD = re.compile(r"^\W*([^\W\d][^\W\d]*(?: [^\W\d]+)?)[ #\d]*\W{0,2}:", re.MULTILINE)
ARROW = re.compile(r"->|=>|→")
FEWEST_DEMOS = 3


class Part(NamedTuple):
    owner: str
    """The stage or the predictor."""
    kind: Literal["text", "exchange", "demo"]
    """An exchange is an earlier user turn with its reply."""
    at: int
    """The number of the message, where the instruction is 0, or else of the demo."""
    text: str
    answer: str | None = None
    """What it shows as the right reply, if it is a demo in any form."""
    start: int = 0


def parts_of(program: AnyProgram, keep: Sequence[str] = ()) -> list[Part]:
    """All that may go: not a kept text, and nothing that holds a placeholder."""
    parts: list[Part] = []
    if isinstance(program, Program):
        for name, stage in program.stages.items():
            parts += stage_parts(name, stage, [*keep, *stage.keep])
        return parts
    for name, instruction in program.instructions.items():
        parts += sections(name, 0, instruction, [*keep, *program.kept(name)])
        for at, demo in enumerate(program.state[name].get("demos", ())):
            parts.append(Part(name, "demo", at, str(demo), str([*demo.values()][-1:])))
    return parts


def stage_parts(name: str, stage: Stage, keep: list[str]) -> Iterator[Part]:
    messages = messages_of(stage)
    question = max(at for at, (role, _) in enumerate(messages) if role == "user")
    in_exchanges = set[int]()
    for at, ((role, asked), (next_role, reply)) in enumerate(pairwise(messages[:question])):
        if (role, next_role) == ("user", "assistant"):
            in_exchanges |= {at, at + 1}
            if not (fixed_spans(asked, keep) or fixed_spans(reply, keep)):
                yield Part(name, "exchange", at, asked + reply, reply)
    for at, (_, content) in enumerate(messages):
        if at not in in_exchanges:
            yield from sections(name, at, content, keep)
    # Of a pool, a part stands for one of the demos that each input retrieves.
    for at, demo in enumerate(stage.demos[: stage.retrieve or None]):
        yield Part(name, "demo", at, f"{demo['values'].get('input')}{demo['reply']}", demo["reply"])


def messages_of(stage: Stage) -> list[tuple[str, str]]:
    return [(stage.role, stage.instruction), *((t["role"], t["content"]) for t in stage.turns)]


def sections(owner: str, at: int, text: str, keep: list[str]) -> Iterator[Part]:
    """Each with the gap that follows it. Those that repeat one form of example are demos."""
    starts = [found.end() for found in SECTION_START.finditer(text) if found["gap"]]
    spans, fixed = list(pairwise([0, *starts, len(text)])), fixed_spans(text, keep)
    fields = {name for name, n in Counter(FIELD.findall(text)).items() if n >= FEWEST_DEMOS}
    has_arrows = len(ARROW.findall(text)) >= FEWEST_DEMOS
    for start, end in spans:
        own = text[start:end]
        if own.strip() and not any(start < last and first < end for first, last in fixed):
            has_fields = len(fields.intersection(FIELD.findall(own))) > 1
            answer = ARROW.split(own.strip().splitlines()[-1])[-1]
            is_demo = has_fields or (has_arrows and ARROW.search(own))
            yield Part(owner, "text", at, own, answer if is_demo else None, start)


def fixed_spans(text: str, keep: list[str]) -> list[tuple[int, int]]:
    patterns = [PLACEHOLDER, *(re.compile(re.escape(each)) for each in keep)]
    return [found.span() for pattern in patterns for found in pattern.finditer(text)]


def without(program: AnyProgram, parts: Collection[Part]) -> AnyProgram:
    """The program less some of its `parts_of`."""
    for name in {part.owner for part in parts}:
        own = [part for part in parts if part.owner == name]
        gone = {part.at for part in own if part.kind == "demo"}
        if isinstance(program, Program):
            program = program.with_stage(name, stage_without(program.stages[name], own, gone))
        else:
            demos = enumerate(program.state[name].get("demos", ()))
            program = program.with_demos({name: [demo for at, demo in demos if at not in gone]})
            program = program.with_instruction(name, cut(program.instructions[name], 0, own))
    return program


def stage_without(stage: Stage, parts: list[Part], demos_gone: set[int]) -> Stage:
    gone = {part.at + turn for part in parts if part.kind == "exchange" for turn in (0, 1)}
    messages = [
        {"role": role, "content": left}
        for at, (role, content) in enumerate(messages_of(stage))
        # An empty system message is not sent, and remains the place for an instruction.
        if at not in gone and ((left := cut(content, at, parts)) or role == "system")
    ]
    first, *turns = messages
    changes = {"role": first["role"], "instruction": first["content"], "turns": turns}
    if stage.retrieve > len(demos_gone):
        return stage.model_copy(update=changes | {"retrieve": stage.retrieve - len(demos_gone)})
    demos = (
        [] if stage.retrieve else [d for at, d in enumerate(stage.demos) if at not in demos_gone]
    )
    settled = {"demos": demos, "retrieve": 0, "worked_demos": stage.worked_demos * bool(demos)}
    return stage.model_copy(update=changes | settled)


def cut(text: str, at: int, parts: list[Part]) -> str:
    own = [part for part in parts if part.kind == "text" and part.at == at]
    for part in sorted(own, key=lambda part: -part.start):
        before, after = text[: part.start], text[part.start + len(part.text) :]
        # The last item of a list takes the blank line after it along, which is put back.
        gap = "\n" * (part.text.endswith("\n\n") and bool(before) and not before.endswith("\n\n"))
        text = before + gap + after if after else before.rstrip()
    return text


def varied_first(demos: Sequence[Part]) -> list[Part]:
    """In an order whose every beginning shows each predictor as many answers as it can."""
    turns, seen, counts = {}, Counter[tuple[str, str | None]](), Counter[str]()
    for demo in demos:
        seen[demo.owner, demo.answer] += 1
        counts[demo.owner] += 1
        turns[demo] = seen[demo.owner, demo.answer], counts[demo.owner]
    return sorted(demos, key=turns.__getitem__)
