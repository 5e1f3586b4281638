"""One search over demos, technique, decoding and instruction, with losers dropped early."""

from contextlib import suppress
from itertools import cycle
from typing import Any

from promptlift.optimizers.race.heats import Race
from promptlift.optimizers.race.module_moves import ModuleMoves
from promptlift.optimizers.race.moves import Moves
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram, Program

FEWEST_ROWS = 8


def race(program: AnyProgram, search: Search) -> AnyProgram:
    """Each heat races changes to the leader. Those that need no proposer come first."""
    affordable = search.affordable(program)
    share = search.settings["validation_share"]
    learning, validation = search.cut(max(FEWEST_ROWS, int(affordable * share)))
    heats = Race(program, search.random.sample(validation, len(validation)), search)
    moves: Any = (Moves if isinstance(program, Program) else ModuleMoves)(learning, search)
    with suppress(BudgetSpent):
        if heats.can_race():
            run_heats(heats, moves)
        else:
            heats.take_untested(moves.openings(program))
    return moves.with_all_train_rows(heats.leader, program)


def run_heats(heats: Race, moves: Any) -> None:
    settings = heats.search.settings
    if heats.has_headroom():
        heats.heat(moves.openings(heats.leader), settings["opening_share"])
    if heats.has_headroom():
        refinements = moves.refinements(heats.leader, heats.failures())
        heats.heat(refinements, settings["refinement_share"])
    fruitless = 0
    for stage in cycle(reversed(heats.leader.instructions)):
        has_patience = fruitless < settings["patience"] * len(heats.leader.instructions)
        if not (has_patience and heats.can_race() and heats.has_headroom()):
            return
        before = heats.leader
        heats.heat(moves.repairs(before, stage, heats.failures()), 1.0)
        fruitless = fruitless + 1 if heats.leader == before else 0
