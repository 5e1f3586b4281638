"""Optimizers: functions from a Program and a Search to the best Program found."""

from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel, ConfigDict

from promptlift.errors import PromptliftError
from promptlift.optimizers.preparation import lacks_demos, prepare
from promptlift.optimizers.search import Account, BudgetSpent, Search
from promptlift.paths import bundled
from promptlift.programs import Program
from promptlift.yaml_files import read_yaml

__all__ = ["OPTIMIZERS", "Account", "Preset", "Search", "preset", "run_search"]

# Named, not imported: DSPy's optimizers take a second to load.
OPTIMIZERS = {
    "race": "promptlift.optimizers.race:race",
    "native": "promptlift.optimizers.native:native",
    "mipro": "promptlift.optimizers.stock:mipro",
    "gepa": "promptlift.optimizers.stock:gepa",
    "bootstrap": "promptlift.optimizers.stock:bootstrap",
}


class Preset(BaseModel):
    model_config = ConfigDict(extra="forbid")

    optimizer: str
    description: str = ""
    settings: dict[str, Any] = {}


def preset(name: str) -> Preset:
    """A bundled preset by name, or a user's file, which changes some of one's settings."""
    if name in OPTIMIZERS:
        return read_yaml(bundled("optimizers") / f"{name}.yaml", Preset)
    if not name.endswith((".yaml", ".yml")):
        raise PromptliftError(f"Unknown optimizer {name!r}. Choose from: {', '.join(OPTIMIZERS)}.")
    own = read_yaml(Path(name), Preset)
    defaults = preset(own.optimizer).settings
    for key, value in own.settings.items():
        if key not in defaults or not isinstance(value, int | type(defaults[key])):
            raise PromptliftError(f"{name}: bad setting {key!r}. The defaults are {defaults}.")
    return own.model_copy(update={"settings": defaults | own.settings})


def run_search(program: Program, search: Search, chosen: Preset | None = None) -> Program:
    """Prepare a program and optimize it. The result records the rows that it was fitted on."""
    best = start = prepare(program, search) if lacks_demos(program) else program
    if chosen:
        search.settings = chosen.settings
        with suppress(BudgetSpent):
            # A model that cannot answer should say so here, not from inside an optimizer.
            search.evaluate([start], search.train.examples[:1])
            best = resolve_name(OPTIMIZERS[chosen.optimizer])(start, search)
        if best == start:
            search.note(why_unchanged(search))
    if best == program:
        return program
    fitted = {*program.fitted_on, *(row.fingerprint for row in search.train)}
    return best.changed(fitted_on=sorted(fitted))


def why_unchanged(search: Search) -> str:
    account = search.account
    if account.proposals and account.discarded_proposals == account.proposals:
        return (
            f"Nothing changed: no usable proposal ever came (all {account.proposals} were empty "
            "or cut off). Try a stronger --proposer-model."
        )
    return f"Nothing changed: in {account.calls} calls, no candidate beat the start on train rows."
