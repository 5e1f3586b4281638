"""Limits, estimates and caps hold for a model that thinks before it answers."""

import pytest
from scripted import completion, ollama_reply
from toy import cli, flags, label, on, parity, parity_file, teachable, ticket

import promptlift


def thinker(body):
    """It thinks for 300 to 1,800 tokens, within the limit of its reply."""
    number, limit = ticket(body), body["max_tokens"]
    thought = 300 + number * 397 % 1500
    if thought > limit:
        return completion(None, "length", (10, limit), reasoning_content="Hm. " * limit)
    return completion(
        label(parity(number)), usage=(10, thought), reasoning_content="Hm. " * thought
    )


def test_the_first_replies_raise_the_limit_and_correct_the_estimate(tmp_path, serve):
    server = serve(thinker)
    shared = ["benchmark", "--dataset", parity_file(tmp_path), "--repeats", 1, *flags(server)]
    done = cli(*shared, "--price", "1,4", "--json")
    arm = done.json["results"][0]
    assert (arm["quality"]["value"], arm["errors"], arm["program"]["max_tokens"]) == (1, 0, 16_000)
    assert done.json["calls"] <= 120 + 32
    assert "longer than estimated" in done.err
    assert cli(*shared, "--json").json["calls"] == 0


def test_a_long_reply_is_not_failed_by_our_own_limit(tmp_path, serve):
    def wordy(body):
        if ticket(body) % 4 == 0 and body["max_tokens"] < 2000:
            return completion("Let me see. " * 300, "length", (10, body["max_tokens"]))
        return label(parity(ticket(body)))

    options = {"repeats": 1, **on(serve(wordy))}
    arm = promptlift.benchmark(parity_file(tmp_path), **options).arm()
    assert (arm.quality.value, arm.program.max_tokens) == (1, 4096)
    assert promptlift.benchmark(parity_file(tmp_path), **options).calls == 0
    chosen = promptlift.benchmark(parity_file(tmp_path), max_tokens=1024, **options).arm()
    assert chosen.quality.value == 0.75


def test_a_local_ollama_gets_the_raised_limit_too(tmp_path, serve, monkeypatch):
    def wordy(body):
        if body["options"]["num_predict"] < 2000:
            return ollama_reply("Let me see. " * 300, "length")
        return ollama_reply(label(parity(ticket(body))))

    monkeypatch.setenv("OLLAMA_HOST", serve(wordy).host)
    arm = promptlift.benchmark(parity_file(tmp_path, 20), model="ollama/scripted", repeats=1).arm()
    assert (arm.quality.value, arm.program.max_tokens) == (1, 4096)


def test_a_run_that_turns_out_dear_waits_for_consent(tmp_path, serve):
    server = serve(thinker)
    options = {"price": "10,100", "repeats": 1, "concurrency": 4, **on(server)}
    run = promptlift.benchmark(parity_file(tmp_path), **options)
    assert (run.status, "--yes" in run.conclusion, run.cost < 2.5) == ("incomplete", True, True)
    assert promptlift.benchmark(parity_file(tmp_path), yes=True, **options).status == "complete"


@pytest.mark.parametrize("kind", ["benchmark", "optimize"])
def test_a_run_whose_replies_are_mostly_cut_off_stops_early(tmp_path, serve, kind):
    server = serve(lambda body: thinker(body) if ticket(body) is not None else "Think less.")
    run = getattr(promptlift, kind)(parity_file(tmp_path, 400), max_tokens=400, **on(server))
    assert (run.status, "--max-tokens" in run.conclusion) == ("incomplete", True)
    assert len(server.requests) < 60


def test_a_model_that_is_known_to_think_is_estimated_so(tmp_path):
    plans = [
        promptlift.estimate("benchmark", parity_file(tmp_path), model=name, reasoning_effort=effort)
        for name, effort in [("openai/gpt-4o", None), ("openai/o3", "low"), ("openai/o3", None)]
    ]
    assert 5 * plans[0].tokens < plans[1].tokens < plans[2].tokens


def test_each_model_has_its_own_price(tmp_path, serve):
    options = {"model": ["small", "large"], "base_url": serve(teachable).url, "repeats": 1}
    run = promptlift.compare(parity_file(tmp_path), price=["1,1", "3,3"], **options)
    assert [arm.cost_per_example for arm in run.results] == pytest.approx([15e-6, 45e-6])
    with pytest.raises(promptlift.PromptliftError, match="3 prices for 2 models"):
        promptlift.compare(parity_file(tmp_path), price=["1,1"] * 3, **options)


def test_arms_take_turns_row_by_row(tmp_path, serve):
    server = serve(teachable)
    prompts = {"prompt_text": ["Even or odd?", "Odd or even?"], "repeats": 1, "concurrency": 1}
    promptlift.compare(parity_file(tmp_path), **prompts, **on(server))
    assert [body["messages"][0]["content"] for body in server.requests] == prompts[
        "prompt_text"
    ] * 60
