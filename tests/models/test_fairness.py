"""A server's trouble, a swapped model or another prompt's schema never counts against an arm."""

import json
import sqlite3
from contextlib import closing

import pytest
from asking import SCHEMA, ask, ask_all, echo, numbers
from scripted import Raw, completion, error, in_turn

from promptlift.models import NoReplyError
from promptlift.models.cache import Cache
from promptlift.paths import home

OTHER_SCHEMA = SCHEMA | {"title": "Other"}
SCHEMA_REFUSED = error(400, "Invalid schema for response_format")
TROUBLES = [
    (400, "Model is unloaded."),
    (400, "The upstream request took too long"),
    (400, "The moderation service is unavailable, so the input was flagged"),
    (413, "Request too large for model on tokens per minute (TPM): Limit 6000"),
    (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000"),
]


def store_as_first_release(model, request, text="", **changes):
    fields = {"text": text, "finish": "stop", "detail": "", "input_tokens": 0, "output_tokens": 0}
    fields |= {"seconds": 0.1, "unconstrained": False, "quirks": []} | changes
    key = Cache(model.identity, on_disk=False).key(request)
    with closing(sqlite3.connect(home() / "cache.db")) as database, database:
        database.execute("INSERT INTO replies VALUES (?, ?)", (key, json.dumps(fields)))


def named(name):
    return lambda body: Raw(body=completion(name).body | {"model": name})


@pytest.mark.parametrize(("status", "words"), TROUBLES)
def test_a_servers_trouble_is_no_reply_and_is_never_stored(hosted, model_at, status, words):
    _, model = hosted("openai/gpt-4o-mini", "7", error(status, words), "8")
    model.complete(ask(1))
    with pytest.raises(NoReplyError, match=words[:15]):
        model.complete(ask(2))
    assert model_at(name=model.name).complete(ask(2)).text == "8"


@pytest.mark.parametrize("words", [words for _, words in TROUBLES])
def test_trouble_that_the_first_release_stored_is_asked_for_again_once(hosted, model_at, words):
    server, model = hosted("openai/gpt-4o-mini", "1")
    store_as_first_release(model, ask(1), finish="rejected", detail=words)
    store_as_first_release(model, ask(2), finish="rejected", detail="prompt is too long")
    store_as_first_release(model, ask(3), "[THINK]2[/THINK]3")
    for _ in range(2):
        assert ask_all(model_at(name=model.name), [1, 2, 3]) == ["1", "", "3"]
    assert len(server.requests) == 1


def test_a_cached_arm_never_meets_replies_of_a_swapped_model(serve, model_at):
    server = serve(named("old"))
    assert ask_all(model_at(server), numbers(20)) == ["old"] * 20
    store_as_first_release(model_at(server), ask("unnamed"), "old")
    server.script = named("new")
    model = model_at(server)
    assert ask_all(model, numbers(20)) == ["old"] * 20
    for outcome in ask_all(model, ["rival", "another"]):
        assert isinstance(outcome, NoReplyError) and "from old to new" in str(outcome)
    for _ in range(2):
        model = model_at(server)
        assert set(ask_all(model, [*numbers(20), "rival", "another", "unnamed"])) == {"new"}
    assert (model.ledger.calls, len(server.requests)) == (0, 43)


def test_a_swap_that_is_seen_first_needs_no_stop(serve, model_at):
    server = serve(named("old"))
    model_at(server).complete(ask(1))
    server.script = named("new")
    model = model_at(server)
    assert [model.complete(ask(text)).model for text in (2, 1)] == ["new", "new"]


@pytest.mark.parametrize(("name", "stops"), [("m", True), ("openrouter/auto", False)])
def test_a_swap_in_mid_run_stops_all_but_a_router(serve, model_at, name, stops):
    model = model_at(serve(lambda body: named(echo(body))(body)), name=name, cache=False)
    model.complete(ask("old"))
    assert isinstance(ask_all(model, ["new"])[0], NoReplyError) is stops


def refusing(schema):
    def script(body):
        sent = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return SCHEMA_REFUSED if sent == schema else "fresh"

    return script


def test_a_refused_schema_affects_no_other(serve, model_at):
    server = serve(refusing(SCHEMA))
    for texts in ("ab", "ac"):  # The second run learns it from the cache.
        model = model_at(server)
        for text in texts:
            assert model.complete(ask(text, schema=SCHEMA)).unconstrained
            assert not model.complete(ask(text, schema=OTHER_SCHEMA)).unconstrained
    assert ["response_format" in body for body in server.requests].count(False) == 3


def test_a_schema_that_was_taken_survives_one_refusal(serve, model_at):
    server = serve(in_turn("7", SCHEMA_REFUSED, "8"))
    model = model_at(server)
    assert not any(model.complete(ask(text, schema=SCHEMA)).unconstrained for text in "abc")
    assert all("response_format" in body for body in server.requests)


def test_the_first_releases_cache_turns_no_schema_off(serve, model_at):
    server = serve(refusing(SCHEMA))
    model, quirks = model_at(server), ["response_format"]
    store_as_first_release(model, ask(), "stored", quirks=quirks)
    for schema in (SCHEMA, OTHER_SCHEMA):
        store_as_first_release(
            model, ask(schema=schema), "stored", quirks=quirks, unconstrained=True
        )
    replies = [model.complete(ask(schema=schema)) for schema in (None, SCHEMA, OTHER_SCHEMA)]
    assert [(reply.text, reply.unconstrained) for reply in replies] == [
        ("stored", False),
        ("stored", True),
        ("fresh", False),
    ]


@pytest.mark.parametrize(
    ("response", "ignored"),
    [
        ('{"reasoning": "so", "answer": "7"}', False),
        (completion('{"reasoning": "s', "length"), False),
        ('{"answer": 7}', True),
        ("7", True),
    ],
)
def test_a_finished_reply_shows_whether_its_schema_was_enforced(serve, model_at, response, ignored):
    server = serve(in_turn(response))
    for model in (model_at(server), model_at(server)):
        model.complete(ask(schema=SCHEMA))
        assert model.ignores_schemas is ignored
