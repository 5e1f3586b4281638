"""Finds the few parts of a prompt that do its work, without trying each in turn.

Cut them all, and see which rows are lost. Bisect for the parts that win those rows back, which
takes few calls, as only those rows are run. Try the result on all rows, and repeat if it loses
others. The bisection is Junker's QuickXplain, which also finds parts that work only together.
"""

from collections.abc import Callable

from promptlift.optimizers.cheaper.parts import Part, without
from promptlift.optimizers.cheaper.trials import LostRow, Trials
from promptlift.programs import AnyProgram

MOST_ROWS, BATCH_ROWS = 12, 3
MISS_WEIGHT, ENOUGH, TOO_FEW = 3, 9, -4
"""A sequential test, which tells winning back nine rows in ten from winning back half by luck."""


def needless(program: AnyProgram, parts: list[Part], trials: Trials) -> list[Part]:
    """The parts that can go together. None can, if the budget ends before that is shown."""

    def wins_back(restored: list[Part]) -> bool:
        candidate = without(program, set(parts) - set(restored))
        return recovers(candidate, trial.lost[:MOST_ROWS], trials)

    while parts and trials.can_afford(program):
        if (trial := trials.run(without(program, parts))).holds:
            return parts
        needed = fewest(parts, wins_back)
        parts = [part for part in parts if part not in needed]
    return []


def fewest(parts: list[Part], suffice: Callable[[list[Part]], bool]) -> list[Part]:
    """A smallest set of the parts that suffices, given that all do and that none do not."""

    def among(candidates: list[Part], given: list[Part]) -> list[Part]:
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        if suffice(given + first):
            return among(first, given)
        if suffice(given + second):
            return among(second, given)
        of_second = among(second, given + first)
        return among(first, given + of_second) + of_second

    return among(parts, [])


def recovers(program: AnyProgram, lost: list[LostRow], trials: Trials) -> bool:
    """Whether it wins most of the lost rows back. No, once the last trial needs the budget."""
    tally = 0
    for at in range(0, len(lost), BATCH_ROWS):
        if not trials.can_afford(program, BATCH_ROWS):
            return False
        batch = lost[at : at + BATCH_ROWS]
        [outcomes] = trials.search.evaluate([program], [each.row for each in batch])
        for each, outcome in zip(batch, outcomes, strict=True):
            tally += 1 if 2 * outcome.quality > each.shipped + each.candidate else -MISS_WEIGHT
        if not TOO_FEW < tally < ENOUGH:
            break
    return tally > 0
