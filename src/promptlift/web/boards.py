"""The leaderboard, with what tells its boards apart, and the entries of one board."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from promptlift.data.example import to_json
from promptlift.grouping import grouped
from promptlift.history.leaderboard import Board, Mark, Place, boards_of
from promptlift.phrasing import clip
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store
from promptlift.report.prompts import prompt_text

EARLIER_SCORES = 5


class Entry(NamedTuple):
    place: Place
    differences: list[str]
    earlier: list[tuple[Mark, str]]
    """Each earlier score, with the name that the arm had in that run."""


@dataclass
class Ranking:
    board: Board
    run: Run
    """One of its runs."""
    entries: list[Entry]


def rankings(store: Store) -> list[Ranking]:
    runs = {run.run_id: run for run in store.runs()}
    return [ranking(board, runs) for board in boards_of(runs.values(), store)]


def ranking(board: Board, runs: dict[str, Run]) -> Ranking:
    arms = [runs[place.run_id].arm(place.program) for place in board.entries]
    entries = [
        Entry(place, differences, [(m, name_in_run(arm, runs[m.run_id])) for m in earlier])
        for place, arm, differences in zip(board.entries, arms, differences_of(arms), strict=True)
        for earlier in [place.history[:EARLIER_SCORES]]
    ]
    return Ranking(board, runs[board.entries[0].run_id], entries)


def name_in_run(arm: Arm, run: Run) -> str:
    """The name in another run of the same program on the same model."""
    alike = (each for each in run.results if each.model.name == arm.model.name)
    return next((each.name for each in alike if each.program == arm.program), arm.name)


def differences_of(arms: list[Arm]) -> list[list[str]]:
    """For each arm, the settings on which the arms differ, and a line of its prompt if need be."""
    settings = list(map(settings_of, arms))
    varying = [at for at, values in enumerate(zip(*settings, strict=True)) if len(set(values)) > 1]
    found = [[own[at] for at in varying if own[at]] for own in settings]
    alike = grouped(((arm.name, arm.model.name, *found[at]), at) for at, arm in enumerate(arms))
    for places in alike.values():
        for at, line in zip(places, first_differences(arms[at] for at in places), strict=True):
            found[at] += [line] * bool(line)
    return found


def settings_of(arm: Arm) -> list[str]:
    program = arm.program
    return [
        arm.origin * (arm.origin not in (arm.name, "prompt")),
        f"temperature {program.temperature or 0:g}",
        f"replies up to {program.max_tokens:,} tokens" if program.max_tokens else "",
        to_json(program.params) if program.params else "",
        arm.model.base_url or "",
    ]


def first_differences(arms: Iterable[Arm]) -> list[str]:
    """An excerpt of each prompt, from just before the first place where they differ."""
    texts = [prompt_text(arm.program) for arm in arms]
    if len(set(texts)) == 1:
        return [""] * len(texts)
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    start = max(0, len(list(alike)) - 20)
    return ["…" * bool(start) + clip(text[start:], 70) for text in texts]
