"""Tools, images, conversations and params, on each kind of server."""

import pytest
from asking import CHAT, IMAGE, SCHEMA, TOOL, ask, echo
from scripted import calling, completion, error, in_turn, ollama_reply

from promptlift.models import ModelError, Request, assistant_turn, estimate_tokens
from promptlift.models.cache import Cache


def test_a_whole_request_reaches_a_compatible_server(serve, model_at):
    server = serve(in_turn(calling("weather", {"city": "Oslo"})))
    request = Request(CHAT, None, None, None, tools=[TOOL], params={"top_k": 3})
    reply = model_at(server).complete(request)
    assert server.requests == [{"model": "m", "messages": CHAT, "tools": [TOOL], "top_k": 3}]
    assert reply.finish == "stop"
    assert reply.tool_calls == ({"id": "call_1", "name": "weather", "arguments": {"city": "Oslo"}},)
    assert assistant_turn(reply.text, reply.tool_calls) == CHAT[2]
    assert model_at(server).complete(request) == reply
    assert len(server.requests) == 1


@pytest.mark.parametrize(("written", "read"), [("", {}), ('{"ci', '{"ci'), ("[1]", "[1]")])
def test_arguments_that_are_no_object_stay_text(serve, model_at, written, read):
    calls = [{"id": "1", "function": {"name": "weather", "arguments": written}}]
    reply = model_at(serve(in_turn(completion(None, tool_calls=calls)))).complete(ask())
    assert reply.tool_calls[0]["arguments"] == read


def test_a_whole_request_reaches_ollama_in_its_own_form(ollama, model_at):
    function = {"name": "weather", "arguments": {"city": "Oslo"}}
    ollama.script = in_turn(ollama_reply("", tool_calls=[{"function": function}]))
    params = {"reasoning_effort": "low", "top_k": 3, "stop": "END"}
    request = Request(CHAT, None, None, None, tools=[TOOL], params=params)
    reply = model_at(name="ollama/scripted").complete(request)
    (body,) = ollama.requests
    assert body["messages"][1:] == [
        {"role": "user", "content": "How warm is it here?", "images": ["AAAA"]},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "call_1", "function": function}],
        },
        CHAT[3] | {"tool_name": "weather"},
    ]
    assert (body["tools"], body["think"]) == ([TOOL], "low")
    assert body["options"] == {"seed": 0, "num_ctx": 8192, "top_k": 3, "stop": ["END"]}
    assert reply.tool_calls == ({"id": "call_0", **function},)


def test_a_plain_request_keeps_the_key_of_the_first_release():
    key = Cache("m", on_disk=False).key
    assert key(ask(schema=SCHEMA)).hex() == "4df2cd87fa79a4a8d68e206c4c0ac0df"
    assert key(ask(tools=[], params={}, native=object())) == key(ask())


def test_tools_and_params_are_in_the_key_in_any_order():
    key = Cache("m", on_disk=False).key
    changes = [{}, {"tools": [TOOL]}, {"params": {"a": 1}}, {"params": {"a": 2}}]
    assert len({key(ask(**change)) for change in [*changes, {"temperature": None}]}) == 5
    assert key(ask(params={"a": 1, "b": 2})) == key(ask(params={"b": 2, "a": 1}))


def test_an_image_is_not_priced_by_its_size(serve, model_at):
    large = {"type": "image_url", "image_url": {"url": IMAGE["image_url"]["url"] + "A" * 10**6}}
    small, large = ([{"role": "user", "content": [part]}] for part in (IMAGE, large))
    model = model_at(serve(echo), price="1")
    assert estimate_tokens(small) == estimate_tokens(large) > 500
    assert model.worst_cost(Request(small)) == model.worst_cost(Request(large)) > 0.005
    assert model.worst_cost(ask(tools=[TOOL])) > model.worst_cost(ask())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("top_k", "Unrecognized request argument supplied: top_k"),
        ("temperature", "Unsupported value: 'temperature' does not support 0.3"),
    ],
)
def test_a_refused_param_stops_the_run_by_name(serve, model_at, name, words):
    server = serve(in_turn("7", error(400, words)))
    model = model_at(server)
    model.complete(ask())
    with pytest.raises(ModelError, match=f"param {name}"):
        model.complete(ask(params={"seed": 1, name: 0.3}))
    assert len(server.requests) == 2


@pytest.mark.parametrize("param", ["logit_bias", "num_ctx", "n"])
def test_a_param_that_would_be_ignored_is_refused(ollama, model_at, param):
    with pytest.raises(ModelError, match=f"param {param}"):
        model_at(name="ollama/scripted").complete(ask(params={param: 2}))
    assert not ollama.requests


def test_a_model_says_before_any_call_what_it_cannot_take(ollama, model_at):
    ollama.shown = {"capabilities": ["completion", "tools"]}
    for name in ("ollama/scripted", "openai/o3-mini"):
        model_at(name=name).require(tools=True)
        with pytest.raises(ModelError, match="no images"):
            model_at(name=name).complete(Request(CHAT))
    ollama.models = []
    with pytest.raises(ModelError, match="no tool"):
        model_at(name=None).require(tools=True)
    model_at(ollama).require(tools=True, images=True)
    assert not ollama.requests
