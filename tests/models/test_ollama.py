import pytest
from asking import SCHEMA, ask
from scripted import Raw, completion, in_turn, ollama_reply

from promptlift.models import Ledger, ModelError
from promptlift.models.ollama import address, running_chat_models

LONG = "a few more words " * 3000


def test_the_native_request_forbids_cutting(ollama, model_at):
    model = model_at(name="ollama/scripted", context=4096, ledger=Ledger(max_cost=0))
    assert model.complete(ask("hi", schema=SCHEMA, sample=2)).text == "hi"
    assert (model.kind, model.remote, model.ledger.cost) == ("ollama", False, None)
    assert ollama.requests == [
        {
            "model": "scripted",
            "messages": ask("hi").messages,
            "format": SCHEMA,
            **dict.fromkeys(["stream", "think", "truncate", "shift"], False),
            "options": {"temperature": 0, "seed": 2, "num_predict": 512, "num_ctx": 4096},
        }
    ]


def test_new_weights_or_another_window_miss_the_cache(ollama, model_at):
    model_at(name="ollama/scripted").complete(ask())
    assert model_at(name="ollama/scripted:latest").cached(ask())
    assert not model_at(name="ollama/scripted", context=512).cached(ask())
    ollama.models[0]["digest"] = "two"
    assert not model_at(name="ollama/scripted").cached(ask())


@pytest.mark.parametrize(
    "response",
    [
        Raw(400, {"error": "the input length exceeds the context length"}),
        Raw(500, {"error": "the input length exceeds the context length"}),
        ollama_reply("an answer to half", usage=(4098, 5)),
        ollama_reply("an answer to the end", usage=(8192, 5)),
    ],
)
def test_a_prompt_over_the_window_is_rejected(ollama, model_at, response):
    ollama.script = in_turn(response)
    reply = model_at(name="ollama/scripted").complete(ask(LONG))
    assert (reply.text, reply.finish) == ("", "rejected")


@pytest.mark.parametrize(
    ("tokens", "finish"),
    [(3000, "rejected"), (8192, "rejected"), (8194, "rejected"), (12_000, "stop")],
)
def test_a_cut_is_noticed_on_the_compatible_endpoint(serve, model_at, tokens, finish):
    body = completion("7", usage=(tokens, 5)).body | {"system_fingerprint": "fp_ollama"}
    assert model_at(serve(in_turn(Raw(body=body)))).complete(ask(LONG)).finish == finish


def test_a_reply_that_only_loaded_the_model_is_retried(ollama, model_at):
    ollama.script = in_turn(ollama_reply("", "load"), ollama_reply("so", "length"))
    reply = model_at(name="ollama/scripted").complete(ask())
    assert (reply.text, reply.finish) == ("so", "length")


def test_the_default_is_a_running_chat_model_on_this_machine(ollama, model_at):
    ollama.models = [
        {"name": "nomic-embed-text:latest"},
        {"name": "vectors:latest", "capabilities": ["embedding"]},
        {"name": "large:cloud", "remote_host": "elsewhere"},
    ]
    assert running_chat_models() == []
    ollama.models.append({"name": "small:3b"})
    assert model_at(name=None).name == "ollama/small:3b"
    assert not ollama.requests


def test_a_cloud_model_is_never_said_to_be_held_to_a_schema(ollama, model_at):
    ollama.models[0]["remote_host"] = "elsewhere"
    assert model_at(name="ollama/scripted").complete(ask(schema=SCHEMA)).unconstrained


def test_with_no_ollama_the_default_is_the_embedded_model(model_at):
    model = model_at(name=None, ledger=Ledger(max_cost=1))
    assert (model.kind, model.remote, model.price) == ("embedded", False, None)
    assert "demo-size" in model.description


def test_a_missing_server_names_the_fix(model_at):
    with pytest.raises(ModelError, match="ollama serve"):
        model_at(name="ollama/scripted")


def test_a_missing_model_names_the_fix(ollama, model_at):
    with pytest.raises(ModelError, match="ollama pull absent"):
        model_at(name="ollama/absent")


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (":99", "http://127.0.0.1:99"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::1]:99", "http://[::1]:99"),
        ("http://box", "http://box"),
        ("https://box/ollama", "https://box/ollama"),
    ],
)
def test_the_forms_of_ollama_host(monkeypatch, setting, url):
    monkeypatch.setenv("OLLAMA_HOST", setting)
    assert address() == url


@pytest.mark.parametrize(
    "response",
    [
        Raw(body={"message": {"role": "assistant", "content": "0000"}, "done": False}),
        Raw(500, {"error": "prediction aborted, token repeat limit reached"}),
    ],
)
def test_a_reply_stopped_for_looping_is_cut_off_and_not_retried(ollama, model_at, response):
    ollama.script = in_turn(response)
    assert model_at(name="ollama/scripted").complete(ask("hi")).finish == "length"
    assert len(ollama.requests) == 1
