"""One search over demos, technique, decoding and instruction, with losers dropped early."""

from contextlib import suppress
from itertools import cycle

from promptlift.optimizers.race.heats import Track
from promptlift.optimizers.race.moves import Moves
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import Program

FEWEST_ROWS = 8


def race(program: Program, search: Search) -> Program:
    """Each heat races changes to the leader. Those that need no proposer come first."""
    affordable = search.left // program.most_calls
    share = search.settings["validation_share"]
    learning, validation = search.cut(max(FEWEST_ROWS, int(affordable * share)))
    track = Track(program, search.random.sample(validation, len(validation)), search)
    moves = Moves(learning, search)
    with suppress(BudgetSpent):
        if track.can_race():
            run_heats(track, moves)
        else:
            track.take_untested(moves.openings(program))
    return moves.with_all_train_rows(track.leader, program)


def run_heats(track: Track, moves: Moves) -> None:
    settings = track.search.settings
    if track.has_headroom():
        track.heat(moves.openings(track.leader), settings["opening_share"])
    if track.has_headroom():
        refinements = moves.refinements(track.leader, track.failures())
        track.heat(refinements, settings["refinement_share"])
    fruitless = 0
    for stage in cycle(reversed(track.leader.stages)):
        has_patience = fruitless < settings["patience"] * len(track.leader.stages)
        if not (has_patience and track.can_race() and track.has_headroom()):
            return
        before = track.leader
        track.heat(moves.repairs(before, stage, track.failures()), 1.0)
        fruitless = fruitless + 1 if track.leader == before else 0
