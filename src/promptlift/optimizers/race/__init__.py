"""One search over demos, technique, decoding and instruction, with losers dropped early."""

from contextlib import suppress

from promptlift.optimizers.race.heats import Track
from promptlift.optimizers.race.moves import Moves
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import Program

MOST_REWRITES = 8


def race(program: Program, search: Search) -> Program:
    """Each heat races changes to the leader, the ones that cost no proposer call first."""
    settings = search.settings
    affordable = search.left // program.most_calls
    learning, validation = search.cut(max(8, int(affordable * settings["validation_share"])))
    track = Track(program, search.random.sample(validation, len(validation)), search)
    moves = Moves(learning, search)
    with suppress(BudgetSpent):
        if not track.can_race():
            track.take_untested(moves.openings(program))
        elif track.has_headroom():
            track.heat(moves.openings(program), settings["opening_share"])
            if track.has_headroom():
                refinements = moves.refinements(track.leader, track.failures())
                track.heat(refinements, settings["refinement_share"])
            for turn in range(MOST_REWRITES):
                if not track.can_race() or not track.has_headroom():
                    break
                track.heat(moves.rewrites(track.leader, track.failures(), turn), 1.0)
    return moves.with_all_train_rows(track.leader, program)
