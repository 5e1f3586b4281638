import json

import pytest
from asking import ask
from scripted import completion

from promptlift.models import Ledger, Reply, prices
from promptlift.models.call import CapReachedError


def rates(input, output, suffix=""):
    named = {"input_cost_per_token": input, "output_cost_per_token": output}
    return {name + suffix: dollars / 1e6 for name, dollars in named.items()}


BY_SUFFIX = rates(1, 10) | rates(2, 15, "_above_200k_tokens")
BY_RANGE = {
    "tiered_pricing": [
        rates(1, 10) | {"range": [0, 200_000.0]},
        rates(2, 15) | {"range": [200_000.0, 1_000_000.0]},
    ]
}


@pytest.fixture
def listed(monkeypatch):
    def price_of(entry):
        monkeypatch.setattr(prices, "listing", lambda name: entry)
        return prices.listed_price("any")

    return price_of


@pytest.mark.parametrize("entry", [BY_SUFFIX, BY_RANGE])
def test_a_long_prompt_raises_the_price_of_the_whole_call(listed, entry):
    price = listed(entry | rates(9, 99, "_above_200k_tokens_priority"))
    assert price.cost(200_000, 1000) == pytest.approx(0.21)
    assert price.cost(300_000, 1000) == price.at_most(300_000, 1000) == pytest.approx(0.615)


def test_a_long_prompt_has_its_own_rate_for_cached_tokens(listed):
    read = "cache_read_input_token_cost"
    price = listed(BY_SUFFIX | {read: 0.1e-6, f"{read}_above_200k_tokens": 0.2e-6})
    reply = Reply("", input_tokens=300_000, cache_read_tokens=100_000)
    assert price.of(reply) == pytest.approx(0.42)


def test_an_announced_price_holds_from_its_day(listed):
    changes = [
        rates(3, 30) | {"effective_at": "2999-01-01T00:00:00Z"},
        rates(2, 20) | {"effective_at": "2020-01-01T00:00:00Z"},
    ]
    assert listed(rates(1, 10) | {"scheduled_pricing": changes}).input == pytest.approx(2)


def test_every_tier_of_the_table_can_be_read():
    for name, entry in json.loads(prices._table()).items():
        if entry.keys() & {"tiered_pricing", "scheduled_pricing"} and "/" in name:
            price = prices.listed_price(name)
            assert price or "output_cost_per_token" not in json.dumps(entry), name
    assert prices.listed_price("gemini/gemini-2.5-pro").tiers


def test_a_surcharge_cannot_pass_the_cap(listed, serve, model_at, monkeypatch):
    listed(BY_SUFFIX)
    server = serve(lambda body: completion("7", usage=(250_000, 1)))
    monkeypatch.setenv("OPENAI_API_BASE", server.host)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    model = model_at(name="openai/gpt-4o-mini", ledger=Ledger(max_cost=0.8))
    model.complete(ask("1" * 250_000))
    with pytest.raises(CapReachedError):
        model.complete(ask("2" * 250_000))
    assert model.ledger.cost == pytest.approx(0.500015)
