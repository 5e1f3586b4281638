"""Optimizers: functions from a Program and a Search to the best Program found."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel, ConfigDict

from promptlift.errors import PromptliftError
from promptlift.measure.runner import for_each
from promptlift.optimizers.preparation import lacks_demos, prepare
from promptlift.optimizers.quiet import quiet
from promptlift.optimizers.search import BudgetSpent, Search, SearchLog
from promptlift.paths import bundled
from promptlift.programs import Program
from promptlift.yaml_files import is_yaml, read_yaml

__all__ = ["OPTIMIZERS", "Fitting", "Preset", "Search", "SearchLog", "fit_together", "preset"]

Optimizer = Callable[[Program, Search], Program]
STOCK = "promptlift.optimizers.stock"

# Named, not imported: DSPy's optimizers take a second to load.
OPTIMIZERS = {
    "race": "promptlift.optimizers.race:race",
    "native": "promptlift.optimizers.native:native",
    "mipro": f"{STOCK}:mipro",
    "gepa": f"{STOCK}:gepa",
    "bootstrap": f"{STOCK}:bootstrap",
}


class Preset(BaseModel):
    model_config = ConfigDict(extra="forbid")

    optimizer: str
    description: str = ""
    settings: dict[str, Any] = {}

    @property
    def most_demos(self) -> int:
        """How many demos its winner may carry."""
        return max((n for key, n in self.settings.items() if key.endswith("_demos")), default=0)


def preset(name: str) -> Preset:
    """A bundled preset by name, or a user's file, which changes some of one's settings."""
    if name in OPTIMIZERS:
        return read_yaml(bundled("optimizers") / f"{name}.yaml", Preset)
    if not is_yaml(name):
        raise PromptliftError(f"Unknown optimizer {name!r}. Choose from: {', '.join(OPTIMIZERS)}.")
    own = read_yaml(Path(name), Preset)
    defaults = preset(own.optimizer).settings
    for key, value in own.settings.items():
        if key not in defaults or not isinstance(value, int | type(defaults[key])):
            raise PromptliftError(f"{name}: bad setting {key!r}. The defaults are {defaults}.")
    return own.model_copy(update={"settings": defaults | own.settings})


@dataclass
class Fitting:
    """One program on its way through preparation and, if it has one, its optimizer."""

    program: Program
    search: Search
    chosen: Preset | None = None

    def prepare(self) -> None:
        program, search = self.program, self.search
        self.best = prepare(program, search) if lacks_demos(program) else program
        self.can_search = False
        if self.chosen:
            with suppress(BudgetSpent):
                # A model that cannot answer should say so here, not from inside an optimizer.
                search.evaluate([self.best], search.train.examples[:1])
                self.can_search = True

    def optimize(self, optimizers: dict[str, Optimizer]) -> None:
        if not self.chosen:
            return
        start, self.search.settings = self.best, self.chosen.settings
        if self.can_search:
            with suppress(BudgetSpent):
                self.best = optimizers[self.chosen.optimizer](start, self.search)
        if self.best == start:
            self.search.note(why_unchanged(self.search))

    @property
    def result(self) -> Program:
        """The best program, which records the rows that it was fitted on."""
        if self.best == self.program:
            return self.program
        fitted = {*self.program.fitted_on, *(row.fingerprint for row in self.search.train)}
        return self.best.changed(fitted_on=sorted(fitted))


def fit_together(fittings: list[Fitting], stop_all: Callable[[], None]) -> None:
    """Run searches side by side, so that one's lone proposal shares a batch with others' rows.

    Each has its own budget and random numbers, so it takes the path that it would take alone.
    """
    # Imported here, as threads that import DSPy at once could see it half loaded.
    names = {each.chosen.optimizer for each in fittings if each.chosen}
    optimizers = {name: resolve_name(OPTIMIZERS[name]) for name in names}
    for_each(fittings, Fitting.prepare, len(fittings), stop_all)
    with quiet() if any(OPTIMIZERS[name].startswith(STOCK) for name in names) else nullcontext():
        for_each(fittings, lambda each: each.optimize(optimizers), len(fittings), stop_all)


def why_unchanged(search: Search) -> str:
    log = search.log
    if log.proposals and log.discarded_proposals == log.proposals:
        return (
            f"Nothing changed: no usable proposal ever came (all {log.proposals} were empty "
            "or cut off). Try a stronger --proposer-model."
        )
    return f"Nothing changed: in {log.calls} calls, no candidate beat the start on train rows."
