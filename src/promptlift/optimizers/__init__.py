"""Optimizers: functions from a program and a Search to the best program found."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from promptlift.measure.doubtful import without_doubtful_gold
from promptlift.measure.threads import for_each
from promptlift.optimizers.preparation import lacks_demos, prepare
from promptlift.optimizers.presets import OPTIMIZERS, Optimizer, Preset, preset
from promptlift.optimizers.quiet import quiet
from promptlift.optimizers.rewriting import sentences_lacking
from promptlift.optimizers.search import BudgetSpent, Search, SearchLog
from promptlift.phrasing import counted
from promptlift.programs import AnyProgram, Program
from promptlift.programs.shown import fingerprints_of

__all__ = ["OPTIMIZERS", "Preset", "Search", "SearchLog", "Start", "fit_together", "preset"]


class Start(NamedTuple):
    """A program that is to learn from the train rows: its demos, or by an optimizer."""

    program: AnyProgram
    search: Search
    preset: Preset | None = None


def fit_together(starts: Sequence[Start], stop_all: Callable[[], None]) -> list[AnyProgram]:
    """Run searches side by side, so that one's lone proposal shares a batch with others' rows.

    Each has its own budget and random numbers, so it takes the path that it would take alone.
    """
    # Loaded here, as threads that import DSPy at once could see it half loaded.
    optimizers = [start.preset.load() if start.preset else None for start in starts]
    found = [start.program for start in starts]

    def work(at: int) -> None:
        found[at] = fit(starts[at], optimizers[at])

    with quiet() if any(s.preset and s.preset.uses_dspy for s in starts) else nullcontext():
        for_each(range(len(starts)), work, len(starts), stop_all)
    return found


def fit(start: Start, optimizer: Optimizer | None) -> AnyProgram:
    """The best program, which records the rows that it was fitted on."""
    program, search, chosen = start
    given, search.train = search.train, without_doubtful_gold(search.train)
    prepared = program
    if isinstance(program, Program) and lacks_demos(program):
        prepared = prepare(program, search)
    best = prepared
    if optimizer and chosen:
        search.settings = chosen.settings
        with suppress(BudgetSpent):
            search.probe(prepared)
            best = optimizer(prepared, search)
        if best == prepared and not chosen.explains_itself:
            search.note(search.why_unchanged())
    if left_out := len(given) - len(search.train):
        search.note(f"It left out {counted(left_out, 'train row')} whose gold is probably wrong.")
    if best == program:
        return program
    pairs = ((text, best.instructions[name]) for name, text in program.instructions.items())
    search.log.removed = [sentence for pair in pairs for sentence in sentences_lacking(*pair)]
    return best.changed(fitted_on=sorted({*program.fitted_on, *fingerprints_of(given)}))
