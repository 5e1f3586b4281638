"""The cache and the caps: nothing is paid for twice, and nothing past a cap."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from asking import SCHEMA, ask, ask_all, echo, numbers
from scripted import Raw, completion, error, in_turn

from promptlift.errors import PromptliftError
from promptlift.models import CapReachedError, Ledger, ModelError, NoReplyError, Price


def test_repeats_are_cached_apart(serve, model_at):
    server = serve(in_turn("A", "B", "A", "C"))
    first, second = model_at(server), model_at(server)
    paid = [first.complete(ask(sample=sample)) for sample in range(3)]
    assert [reply.text for reply in paid] == ["A", "B", "A"]
    assert [second.complete(ask(sample=sample)) for sample in range(3)] == paid
    assert (second.ledger.calls, second.ledger.cached, second.ledger.tokens) == (0, 3, 0)


def test_every_setting_and_the_server_are_in_the_key(serve, model_at):
    server = serve(echo)
    model = model_at(server)
    model.complete(ask(schema=SCHEMA))
    reordered = SCHEMA | {"properties": dict(reversed(SCHEMA["properties"].items()))}
    assert model.cached(ask(schema=SCHEMA, temperature=0))
    for change in ({"schema": reordered}, {"temperature": 1}, {"max_tokens": 9}, {"text": "new"}):
        assert not model.cached(ask(**{"schema": SCHEMA} | change))
    assert not model_at(server, name="other").cached(ask(schema=SCHEMA))
    assert not model_at(serve(echo)).cached(ask(schema=SCHEMA))


def test_without_the_cache_old_replies_are_neither_read_nor_replaced(serve, model_at):
    server = serve(in_turn("old", "new", "newer"))
    model_at(server).complete(ask())
    assert ask_all(model_at(server, cache=False), ["question"] * 40) == ["new"] * 40
    assert model_at(server).complete(ask()).text == "old"
    assert len(server.requests) == 2


def test_identical_requests_in_flight_are_sent_once(serve, model_at):
    model = model_at(serve(lambda body: Event().wait(0.05) or "7"))
    assert ask_all(model, ["same"] * 16) == ["7"] * 16
    assert (model.ledger.calls, model.ledger.cached) == (1, 15)


@pytest.mark.parametrize("stop", ["cancel", "close"])
def test_a_stop_fails_waiting_calls_and_keeps_the_reply_in_flight(serve, model_at, stop):
    arrived, go = Event(), Event()
    server = serve(lambda body: arrived.set() or (go.wait() and "kept"))
    model = model_at(server, concurrency=1)
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(model.complete, ask(1))
        arrived.wait()
        waiting = [pool.submit(model.complete, ask(text)) for text in (1, 2)]
        getattr(model, stop)()
        errors = [type(future.exception()) for future in waiting]
        go.set()
    assert errors == [NoReplyError] * 2
    assert in_flight.result().text == "kept"
    assert model_at(server).cached(ask(1))


def test_a_stop_does_not_wait_for_the_embedded_engine(model_at, monkeypatch):
    busy, closed = Event(), Event()

    def send_until_closed(engine, request):
        busy.set()
        assert closed.wait(10)
        raise ModelError("closed")

    monkeypatch.setattr("promptlift.models.embedded.Embedded.send", send_until_closed)
    monkeypatch.setattr("promptlift.models.embedded.Embedded.close", lambda engine: closed.set())
    model = model_at(name=None)
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(model.complete, ask())
        busy.wait()
        model.cancel()
    assert isinstance(in_flight.exception(), NoReplyError)


def test_after_a_kill_only_the_call_in_flight_is_repeated(serve, model_at):
    server = serve(lambda body: (echo(body) == "5" and child.kill()) or echo(body))
    program = f"""
from promptlift.models import *
model = Model(ModelSpec(name="m", base_urls=["{server.url}"]), Ledger())
for number in range(9):
    model.complete(Request([dict(role="user", content=str(number))]))
"""
    child = subprocess.Popen([sys.executable, "-c", program])
    assert child.wait() != 0
    model = model_at(server)
    assert [model.cached(ask(number)) for number in range(9)] == [True] * 5 + [False] * 4


def test_the_cap_on_calls_counts_every_attempt_of_every_model(serve, model_at):
    server = serve(lambda body: error(500, "oops") if echo(body) == "3" else echo(body))
    ledger = Ledger(max_calls=25)
    model_at(server, name="proposer", ledger=ledger).complete(ask())
    model = model_at(server, ledger=ledger)
    assert isinstance(ask_all(model, numbers(100))[-1], CapReachedError)
    assert ledger.calls == len(server.requests) == 25
    assert model.complete(ask(0)).text == "0"


@pytest.mark.parametrize("usage", [(10, 5), (10, 100), (900, 100)])
def test_the_cap_on_cost_holds_and_is_used(serve, model_at, usage):
    server = serve(in_turn(completion("7", usage=usage)))
    model = model_at(server, price="100,200", ledger=Ledger(max_cost=0.5))
    outcomes = ask_all(model, numbers(400), max_tokens=100)
    assert any(isinstance(each, CapReachedError) for each in outcomes)
    assert model.ledger.cost == pytest.approx(len(server.requests) * model.price.cost(*usage))
    assert 0.38 < model.ledger.cost <= 0.5


def counted(response, **usage):
    return Raw(response.status, response.body | {"usage": usage})


@pytest.mark.parametrize(
    ("response", "tokens"),
    [
        (counted(completion("7"), prompt_tokens=40, completion_tokens=10, total_tokens=950), 910),
        (counted(completion("7", reasoning_content="so, " * 900)), 901),
        (completion(f"<think>{'so, ' * 900}</think>7", usage=(40, 901)), 901),
        (error(400, "Could not finish the message because max_tokens was reached."), 512),
    ],
)
def test_reasoning_is_billed_however_it_is_reported(serve, model_at, response, tokens):
    server = serve(in_turn(response))
    model = model_at(server, price="0,1000")
    assert not model.thinks
    reply = model.complete(ask())
    assert (reply.output_tokens, model.cost(reply)) == (tokens, pytest.approx(tokens / 1000))
    assert (model.ledger.cost, model.thinks) == (model.cost(reply), True)
    assert reply.reasoning_tokens == min(tokens, 900)
    assert reply.finish == ("stop" if reply.text else "length")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("limit", [512, None])
def test_the_cap_holds_where_reasoning_is_billed_past_the_limit(serve, model_at, seed, limit):
    def think(body):
        Event().wait(0.005)
        thought = random.Random(f"{seed} {echo(body)}").randint(300, 1800) if billed else 300
        billed.append((50 + thought) * 20e-6)
        usage = {"prompt_tokens": 40, "completion_tokens": 10, "total_tokens": 50 + thought}
        return counted(completion("7"), **usage)

    billed = []
    model = model_at(serve(think), price="20", ledger=Ledger(max_cost=0.5))
    ask_all(model, numbers(100), max_tokens=limit)
    assert 0.3 < sum(billed) == pytest.approx(model.ledger.cost)
    assert sum(billed) <= 0.5


@pytest.mark.parametrize(
    "failure",
    [
        completion("half", "error", (40, 60)),
        counted(Raw(body={"choices": []}), prompt_tokens=40, completion_tokens=60),
        counted(error(200, "broke", code=502), prompt_tokens=40, completion_tokens=60),
    ],
)
def test_a_failed_call_that_is_billed_counts(serve, model_at, failure):
    model = model_at(serve(in_turn(failure, "7")), price="1000")
    assert model.complete(ask()).text == "7"
    assert (model.ledger.tokens, model.ledger.cost) == (115, pytest.approx(0.115))
    assert (model.ledger.failed, model.base_url in model.last_error) == (1, True)


def test_a_cap_on_cost_needs_a_price(serve, model_at):
    with pytest.raises(PromptliftError, match="--price"):
        model_at(serve(echo), ledger=Ledger(max_cost=1))


def test_one_unknown_price_makes_the_cost_unknown(serve, model_at):
    server, ledger = serve(echo), Ledger()
    model_at(server, price="2", ledger=ledger).complete(ask())
    assert ledger.cost == pytest.approx(30e-6)
    model_at(server, name="unpriced", ledger=ledger)
    assert ledger.cost is None


@pytest.mark.parametrize("text", ["", "cheap", "1,2,3,4", "-1", "nan", "inf"])
def test_a_malformed_price_is_refused(text):
    with pytest.raises(PromptliftError, match="--price"):
        Price.parse(text)
