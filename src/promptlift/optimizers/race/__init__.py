"""Reads the train rows and the model's errors, and keeps each change that they bear out."""

from contextlib import suppress

from promptlift.data import Example
from promptlift.optimizers.race.contest import BATCH_ROWS, Contest
from promptlift.optimizers.race.demos import with_whole_pool
from promptlift.optimizers.race.moves import Moves
from promptlift.optimizers.rewriting import failures
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram

DEARER = 3
"""About how many times the start's tokens a candidate takes, with its demos and descriptions."""
FEW_ROWS = 12
"""On fewer, a test would drop a change that usually helps more often than it caught a bad one."""
FEWEST_ROWS, FEWEST_FAILURES = 3, 6


def race(program: AnyProgram, search: Search) -> AnyProgram:
    best = program
    if most_rows(program, search) < FEW_ROWS:
        best = untested(program, search)
    if best is program:
        best = tested(program, search)
    return with_whole_pool(best, program, search)


def untested(program: AnyProgram, search: Search) -> AnyProgram:
    contest = Contest(program, [], search)
    with suppress(BudgetSpent):
        Moves(contest, search.train.examples).take_likely()
    return contest.leader


def tested(program: AnyProgram, search: Search) -> AnyProgram:
    if most_rows(program, search) < FEWEST_ROWS:
        search.note("The budget is too small to test a change.")
        return program
    learning, validation = divide(program, search)
    contest = Contest(program, validation, search)
    try:
        ending = Moves(contest, learning).test_all()
    except BudgetSpent:
        ending = "It stopped, as the budget would not pay for another test."
    if contest.dropped:
        search.note(f"It tried these in vain: {'; '.join(dict.fromkeys(contest.dropped))}.")
    search.note(ending)
    return contest.leader


def most_rows(program: AnyProgram, search: Search) -> int:
    """So many that the budget runs the start and three candidates on them."""
    return search.affordable(program, DEARER) // 4


def divide(program: AnyProgram, search: Search) -> tuple[list[Example], list[Example]]:
    """Rows to learn from, and rows to test on: more of them, where the start seldom fails."""
    learning, spare = search.cut(most_rows(program, search))
    usual = max(search.settings["validation_rows"], search.affordable(program, DEARER) // 10)
    for size in range(min(usual, len(spare)), len(spare) + BATCH_ROWS, BATCH_ROWS):
        [outcomes] = search.evaluate([program], rows := spare[:size])
        if len(failures(rows, outcomes)) >= FEWEST_FAILURES:
            break
    groups = {row.group for row in rows}
    learning += [row for row in spare if row.group not in groups]
    return learning, search.random.sample(rows, len(rows))
