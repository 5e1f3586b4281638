"""Reads the train rows and the model's errors, and keeps each change that they bear out."""

from promptlift.data import Example
from promptlift.optimizers.race.contest import BATCH_ROWS, Contest
from promptlift.optimizers.race.demos import with_whole_pool
from promptlift.optimizers.race.moves import Moves
from promptlift.optimizers.rewriting import failures
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram

DEARER = 3
"""About how many times the start's tokens a candidate takes, with its demos and descriptions."""
FEWEST_ROWS = 12
"""On fewer, a test would drop a good change more often than it caught a bad one."""
FEWEST_FAILURES = 6


def race(program: AnyProgram, search: Search) -> AnyProgram:
    learning, validation = divide(program, search)
    contest = Contest(program, validation, search)
    moves = Moves(contest, learning)
    try:
        ending = moves.test_all() if validation else moves.take_likely()
    except BudgetSpent:
        ending = "It stopped, as the budget would not pay for another test."
    if contest.dropped:
        search.note(f"It tried these in vain: {'; '.join(dict.fromkeys(contest.dropped))}.")
    search.note(ending)
    return with_whole_pool(contest.leader, program, search)


def divide(program: AnyProgram, search: Search) -> tuple[list[Example], list[Example]]:
    """Rows to learn from, and rows to test on: more of them, where the start seldom fails."""
    affordable = search.affordable(program, DEARER)
    if affordable // 4 < FEWEST_ROWS:
        return search.train.examples, []
    learning, spare = search.cut(affordable // 4)
    usual = max(search.settings["validation_rows"], affordable // 10)
    for size in range(min(usual, len(spare)), len(spare) + BATCH_ROWS, BATCH_ROWS):
        [outcomes] = search.evaluate([program], rows := spare[:size])
        if len(failures(rows, outcomes)) >= FEWEST_FAILURES:
            break
    groups = {row.group for row in rows}
    learning += [row for row in spare if row.group not in groups]
    return learning, search.random.sample(rows, len(rows))
