"""Reads the train rows and the model's errors, and keeps each change that they bear out."""

from promptlift.optimizers.race.contest import FEWEST_ROWS, Contest
from promptlift.optimizers.race.demos import with_whole_pool
from promptlift.optimizers.race.moves import Moves
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram

DEARER = 3
"""About how many times the start's tokens a candidate takes, with its demos and descriptions."""


def race(program: AnyProgram, search: Search) -> AnyProgram:
    affordable = search.affordable(program, DEARER)
    size = min(affordable // 4, max(search.settings["validation_rows"], affordable // 10))
    can_test = size >= FEWEST_ROWS
    learning, validation = search.cut(size) if can_test else (search.train.examples, [])
    contest = Contest(program, search.random.sample(validation, len(validation)), search)
    moves = Moves(contest, learning)
    try:
        ending = moves.test_all() if can_test else moves.take_likely()
    except BudgetSpent:
        ending = "It stopped, as the budget would not pay for another test."
    if contest.dropped:
        search.note(f"It tried these in vain: {'; '.join(dict.fromkeys(contest.dropped))}.")
    search.note(ending)
    return with_whole_pool(contest.leader, program, search)
