"""What tokens cost."""

import json
import math
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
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
LONG_PROMPT_RATE = re.compile(rf"({'|'.join(RATES)})_above_(\d+)k_tokens")


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    """These two are the input's rate where they are None."""
    tiers: tuple[tuple[int, "Price"], ...] = ()
    """The price of a whole call whose prompt has more than so many tokens, in rising order."""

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
        input, output, *cached = rates * 2 if len(rates) == 1 else rates
        return cls(input, output, cached[0] if cached else None)

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        """Of one call."""
        price = self._up_to(input_tokens)[-1]
        return (input_tokens * price.input + output_tokens * price.output) / MILLION

    def of(self, reply: Reply) -> float:
        return self.cost(reply.input_tokens, reply.output_tokens) - self.saving(reply)

    def saving(self, reply: Reply) -> float:
        """Dollars that the provider's cache saved. Writing to it costs extra, so may be below 0."""
        price = self._up_to(reply.input_tokens)[-1]
        uses = (
            (price.cache_read, reply.cache_read_tokens),
            (price.cache_write, reply.cache_write_tokens),
        )
        saved = sum((price.input - rate) * tokens for rate, tokens in uses if rate is not None)
        return saved / MILLION

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        """What a call of up to so many tokens can cost."""
        return max(
            (input_tokens * max(price.input, price.cache_write or 0) + output_tokens * price.output)
            / MILLION
            for price in self._up_to(input_tokens)
        )

    def _up_to(self, input_tokens: float) -> list["Price"]:
        return [self, *(price for above, price in self.tiers if input_tokens > above)]


def listed_price(name: str) -> Price | None:
    rates: dict[str, Any] = {}
    prices = []
    for above, changes in sorted(_rates_by_length(_in_force(listing(name))).items()):
        rates |= changes
        if not rates.keys() >= set(RATES[:2]):
            return None
        figures: list[Any] = [rates[rate] * MILLION if rate in rates else None for rate in RATES]
        prices.append((above, Price(*figures)))
    return replace(prices[0][1], tiers=tuple(prices[1:]))


def _in_force(entry: dict[str, Any]) -> dict[str, Any]:
    """The entry with each announced change of price whose day has come."""
    for change in sorted(entry.get("scheduled_pricing", ()), key=lambda each: each["effective_at"]):
        if datetime.fromisoformat(change["effective_at"]) <= datetime.now(UTC):
            entry = entry | change
    return entry


def _rates_by_length(entry: dict[str, Any]) -> dict[int, dict[str, Any]]:
    """By the length of prompt above which they apply. The table writes that in two ways."""
    rates = {0: dict(entry)}
    for tier in entry.get("tiered_pricing", ()):
        if "range" in tier:
            rates.setdefault(int(tier["range"][0]), {}).update(tier)
    for key, rate in entry.items():
        if found := LONG_PROMPT_RATE.fullmatch(key):
            rates.setdefault(1000 * int(found[2]), {})[found[1]] = rate
    return rates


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
