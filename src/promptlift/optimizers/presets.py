"""The optimizers that have a name, and their settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from promptlift import usercode
from promptlift.errors import PromptliftError
from promptlift.optimizers.search import Search
from promptlift.paths import bundled
from promptlift.programs import AnyProgram
from promptlift.yaml_files import is_yaml, read_yaml

Optimizer = Callable[[AnyProgram, Search], AnyProgram]

DEMO_CHARACTERS = 10_000
"""The most that our own optimizers add. With the rest of a prompt, they fit 4,096 tokens."""
STOCK = "promptlift.optimizers.stock"
# Named, not imported: DSPy's optimizers take a second to load.
OPTIMIZERS = {
    "race": "promptlift.optimizers.race:race",
    "native": "promptlift.optimizers.native:native",
    "mipro": f"{STOCK}:mipro",
    "gepa": f"{STOCK}:gepa",
    "bootstrap": f"{STOCK}:bootstrap",
    "simba": f"{STOCK}:simba",
    "infer-rules": f"{STOCK}:infer_rules",
}
USUAL_DEMOS = 16


class Preset(BaseModel):
    """An optimizer with its settings."""

    model_config = ConfigDict(extra="forbid")

    explains_itself: ClassVar[bool] = False
    """Whether its optimizer says why it changed nothing."""

    optimizer: str
    description: str = ""
    settings: dict[str, Any] = {}

    @property
    def most_demos(self) -> int:
        """How many demos its winner may carry."""
        return max((n for key, n in self.settings.items() if key.endswith("_demos")), default=0)

    @property
    def uses_dspy(self) -> bool:
        return OPTIMIZERS[self.optimizer].startswith(STOCK)

    def load(self) -> Optimizer:
        return resolve_name(OPTIMIZERS[self.optimizer])


class GivenOptimizer(Preset):
    """One of DSPy's, as the object that a user has set up."""

    given: Any

    @property
    def most_demos(self) -> int:
        return USUAL_DEMOS

    @property
    def uses_dspy(self) -> bool:
        return True

    def load(self) -> Optimizer:
        return partial(resolve_name(f"{STOCK}:given"), self.given)


def preset(name: Any) -> Preset:
    """By name, from a file that changes some of one's settings, or for a user's own object."""
    if isinstance(name, str) and usercode.split_reference(name)[0]:
        name = usercode.load_object(name)
    if not isinstance(name, str):
        resolve_name(f"{STOCK}:check_given")(name)
        return GivenOptimizer(optimizer=type(name).__name__, given=name)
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
