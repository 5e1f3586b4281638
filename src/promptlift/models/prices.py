"""What tokens cost."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.models.call import Reply

MILLION = 1_000_000
RATES = (
    *("input_cost_per_token", "output_cost_per_token"),
    *("cache_read_input_token_cost", "cache_creation_input_token_cost"),
)


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    """These two are the input's rate where they are None."""

    @classmethod
    def parse(cls, text: str) -> "Price":
        try:
            rates = [float(part.strip().removeprefix("$")) for part in text.split(",")]
        except ValueError:
            rates = []
        if len(rates) not in (1, 2) or not all(0 <= rate < math.inf for rate in rates):
            raise PromptliftError(
                f"--price {text!r} is not a price. Give dollars per million input and output "
                "tokens, as in --price 0.15,0.60."
            )
        return cls(rates[0], rates[-1])

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / MILLION

    def of(self, reply: Reply) -> float:
        return self.cost(reply.input_tokens, reply.output_tokens) - self.saving(reply)

    def saving(self, reply: Reply) -> float:
        """Dollars that the provider's cache saved. Writing to it costs extra, so may be below 0."""
        uses = (
            (self.cache_read, reply.cache_read_tokens),
            (self.cache_write, reply.cache_write_tokens),
        )
        return sum((self.input - rate) * tokens for rate, tokens in uses if rate) / MILLION

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        dearest = max(self.input, self.cache_write or 0)
        return (input_tokens * dearest + output_tokens * self.output) / MILLION


def listed_price(name: str) -> Price | None:
    entry = listing(name)
    if "input_cost_per_token" not in entry or "output_cost_per_token" not in entry:
        return None
    rates: list[Any] = [entry[name] * MILLION if name in entry else None for name in RATES]
    return Price(*rates)


def listing(name: str) -> dict[str, Any]:
    """A hosted model's entry in the table that ships with LiteLLM, or an empty one."""
    provider, _, bare_name = name.partition("/")
    unprefixed = _table().get(bare_name, {})
    return _table().get(name, unprefixed if unprefixed.get("litellm_provider") == provider else {})


def listed_providers() -> set[str]:
    return {entry.get("litellm_provider", "").partition("-")[0] for entry in _table().values()}


@cache
def _table() -> dict[str, dict[str, Any]]:
    # Reading the file saves the seconds that importing LiteLLM takes.
    spec = find_spec("litellm")
    assert spec and spec.origin
    path = Path(spec.origin).with_name("model_prices_and_context_window_backup.json")
    return json.loads(path.read_text(encoding="utf-8"))
