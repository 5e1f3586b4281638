"""A search's budget in tokens or in dollars."""

import pytest
from shipping import handbook, needing, tickets
from toy import cli, flags, on, write_rows

import promptlift
from promptlift import PromptliftError


@pytest.fixture
def optimize(serve, tmp_path):
    (prompt := tmp_path / "prompt.txt").write_text(handbook(10))
    arguments = ["--dataset", write_rows(tmp_path, tickets(250, 10)), "--prompt", prompt]
    arguments += ["--goal", "cheaper", "--repeats", 1, "--json", *flags(serve(needing(3)))]
    return lambda *more: cli("optimize", *arguments, *more).json


@pytest.mark.parametrize(
    ("options", "spent", "most"),
    [
        (["--budget-tokens", 40_000], "tokens", 40_000),
        (["--budget-cost", 0.04, "--price", "1,1"], "cost", 0.04),
    ],
)
def test_the_search_and_its_estimate_keep_to_it(optimize, options, spent, most):
    run = optimize(*options)
    assert 0 < run["results"][1]["search"][spent] <= most
    assert run["results"][1]["search"]["changes"]
    scoring = optimize("--dry-run", "--budget-tokens", 1, *options[2:])
    assert most / 2 < optimize("--dry-run", *options)[spent] - scoring[spent] <= most


def test_it_lifts_the_default_budget_of_calls_but_not_a_given_one(optimize):
    assert optimize("--budget-tokens", 500_000)["results"][1]["search"]["calls"] > 300
    assert optimize("--budget-tokens", 500_000, "--budget", 300, "--dry-run")["calls"] == 320


def test_dollars_need_a_price(serve):
    with pytest.raises(PromptliftError, match="--budget-cost needs a price"):
        promptlift.optimize(tickets(), budget_cost=1, **on(serve(needing())))
