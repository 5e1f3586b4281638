"""What tokens cost."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.models.call import Reply

MILLION = 1_000_000
LONGEST_ENTRY = 2**16
DECODER = json.JSONDecoder()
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
        if len(rates) not in (1, 2, 3) or not all(0 <= rate < math.inf for rate in rates):
            raise PromptliftError(
                f"--price {text!r} is not a price. Give dollars per million input and output "
                "tokens, as in --price 0.15,0.60. A third figure is the rate for cached input."
            )
        return cls(*rates) if len(rates) > 1 else cls(rates[0], rates[0])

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
        return (
            sum((self.input - rate) * tokens for rate, tokens in uses if rate is not None) / MILLION
        )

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
    unprefixed = _entry(bare_name)
    return _entry(name) or (unprefixed if unprefixed.get("litellm_provider") == provider else {})


def listed_providers() -> set[str]:
    return {name.decode() for name in re.findall(rb'"litellm_provider":\s*"(\w+)', _table())}


@cache
def _entry(name: str) -> dict[str, Any]:
    """Parsing only this entry of the table's megabytes saves a fifth of a short run's time."""
    key, table, at = f"{json.dumps(name)}:".encode(), _table(), 0
    while (at := table.find(key, at)) >= 0:
        at += len(key)
        text = table[at : at + LONGEST_ENTRY].decode(errors="replace").lstrip()
        if text[0] == "{" and "litellm_provider" in (entry := DECODER.raw_decode(text)[0]):
            return entry
    return {}


@cache
def _table() -> bytes:
    # Reading the file saves the seconds that importing LiteLLM takes.
    spec = find_spec("litellm")
    assert spec and spec.origin
    return Path(spec.origin).with_name("model_prices_and_context_window_backup.json").read_bytes()
