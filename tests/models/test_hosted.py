"""Hosted providers and replicas, with every address on loopback."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from asking import SCHEMA, ask, ask_all, echo, numbers
from scripted import DROP, Raw, completion, error

from promptlift.models import ModelError, Request
from promptlift.models.chat import chat_fields
from promptlift.models.prices import listing

CONVERSATION = [
    {"role": role, "content": f"Turn {at}"}
    for at, role in enumerate(["system", "user", "assistant", "user"])
]
RELAYED = "groq/llama-3.3-70b"


@pytest.mark.parametrize(
    "name",
    [
        "openai/gpt-4o-mini",
        "openai/o3-mini",
        "anthropic/claude-sonnet-4-5",
        "gemini/gemini-2.5-flash",
        "azure/my-deployment",
        "deepseek/deepseek-chat",
        "together_ai/meta-llama/Llama-3.3-70B-Instruct-Turbo",
        "openrouter/openai/gpt-4o-mini",
        "groq/llama-3.3-70b-versatile",
        "fireworks_ai/accounts/fireworks/models/llama-v3p1-8b-instruct",
    ],
)
def test_each_provider_answers_with_only_our_retries(hosted, name, capsys):
    faults = [
        error(500, "oops"),
        error(429, "slow"),
        DROP,
        error(200, "up", code=429),
        Raw(body={}),
    ]
    server, model = hosted(name, *faults, "7")
    assert model.complete(ask(schema=SCHEMA)).text == "7"
    assert model.ledger.calls == len(server.requests) == 6
    assert model.ledger.tokens == 15
    assert "sk-secret" in str(server.headers[0])
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "name", ["openai/o3-mini", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro", RELAYED]
)
@pytest.mark.parametrize(
    ("response", "fix"),
    [
        (error(401, "sk-secret is wrong"), "_API_KEY"),
        (error(429, "No more", code="insufficient_quota"), "credit"),
        (error(404, "No such model"), "--model"),
    ],
)
def test_a_fault_that_the_user_must_mend_stops_at_once(hosted, name, response, fix):
    server, model = hosted(name, response)
    with pytest.raises(ModelError, match=fix) as raised:
        model.complete(ask())
    assert "sk-secret" not in str(raised.value)
    assert len(server.requests) == 1


def test_a_provider_with_no_schemas_runs_unconstrained(hosted):
    refusal = error(400, "This response_format type is unavailable now")
    _, model = hosted("deepseek/deepseek-chat", refusal, "7")
    reply = model.complete(ask(schema=SCHEMA))
    assert (reply.text, reply.unconstrained) == ("7", True)


def test_deepseek_falls_back_on_its_json_mode(hosted):
    refusal = error(400, "This response_format type is unavailable now")
    server, model = hosted("deepseek/deepseek-chat", refusal, "{}")
    request = ask("Answer in JSON.", schema=SCHEMA)
    assert model.complete(request).unconstrained
    assert server.requests[1]["response_format"] == {"type": "json_object"}
    assert chat_fields(request, model.settings).items() <= server.requests[1].items()


def test_openrouter_must_use_a_host_that_takes_the_schema_and_params(hosted):
    no_host = error(404, "No endpoints found that can handle the requested parameters.")
    server, model = hosted("openrouter/qwen/qwen3-32b", no_host, "7", no_host)
    assert model.complete(ask(schema=SCHEMA)).unconstrained
    assert [body.get("provider") for body in server.requests] == [
        {"require_parameters": True},
        None,
    ]
    with pytest.raises(ModelError, match="param top_a"):
        model.complete(ask(params={"top_a": 1}))


@pytest.mark.parametrize("param", ["mock_response", "api_base", "reasoning_effort"])
def test_litellm_drops_no_param(hosted, param):
    server, model = hosted(RELAYED, "7")
    with pytest.raises(ModelError, match=f"param {param}"):
        model.complete(ask(params={param: "low"}))
    assert not server.requests


def test_loading_litellm_leaves_no_setting_of_ours_behind(monkeypatch):
    monkeypatch.delenv("LITELLM_LOCAL_MODEL_COST_MAP")
    program = """
import os, warnings
from promptlift.models.hosted.relay import load_litellm
filters = list(warnings.filters)
load_litellm()
print([name for name in os.environ if name.startswith("LITELLM")], filters == warnings.filters)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"[] True"


def test_cached_input_is_priced_at_its_own_rate(hosted):
    usage = {"prompt_tokens": 2000, "completion_tokens": 10}
    usage["prompt_tokens_details"] = {"cached_tokens": 1000}
    _, model = hosted("openai/gpt-4o-mini", Raw(body=completion("7").body | {"usage": usage}))
    assert model.cost(model.complete(ask())) == pytest.approx((150 + 75 + 6) / 1e6)
    assert model.ledger.saved == pytest.approx(75 / 1e6)


def test_an_entry_is_read_as_it_stands_in_the_whole_table():
    path = Path(find_spec("litellm").origin).with_name(
        "model_prices_and_context_window_backup.json"
    )
    models = [each for each in json.loads(path.read_bytes()).items() if "mode" in each[1]]
    assert all(listing(name) == entry for name, entry in models[1::97])


@pytest.mark.parametrize("name", ["deepseek/deepseek-chat", RELAYED])
@pytest.mark.parametrize("reason", ["error", "network_error", "insufficient_system_resource"])
def test_a_reply_that_the_provider_broke_off_is_asked_for_again(hosted, name, reason):
    _, model = hosted(name, completion("half", reason), "7")
    assert model.complete(ask()).text == "7"


@pytest.mark.parametrize("name", ["openai/gpt-5-mini", "openai/o3-mini", "azure/o3-mini"])
def test_a_reasoning_model_gets_only_the_fields_that_it_takes(hosted, name):
    server, model = hosted(name, "7")
    assert model.thinks
    model.complete(ask())
    assert server.requests[0].keys() == {"model", "messages", "max_completion_tokens"}
    assert model.settings["token_limit_field"] == "max_completion_tokens"
    assert model.ledger.calls == 1


@pytest.mark.parametrize(
    "name",
    [
        "openai/gpt-4o-mini",
        "openai/gpt-5-mini",
        "openai/gpt-5.2",
        "deepseek/deepseek-chat",
        "together_ai/meta-llama/Llama-3.3-70B-Instruct-Turbo",
        "openrouter/openai/gpt-4o-mini",
        "groq/openai/gpt-oss-20b",
        "fireworks_ai/accounts/fireworks/models/llama-v3p1-8b-instruct",
    ],
)
def test_a_direct_request_is_the_one_that_litellm_would_send(hosted, name, monkeypatch):
    def sent():
        server, model = hosted(name, "7")
        model.complete(Request(CONVERSATION, SCHEMA))
        (body,), (headers,) = server.requests, server.headers
        body.pop("usage", None)  # LiteLLM asks OpenRouter for the bill,
        body.pop("provider", None)  # and lets it ignore the schema.
        return headers["User-Agent"], (server.paths, headers["Authorization"], body)

    direct_client, direct = sent()
    monkeypatch.setattr("promptlift.models.hosted.direct_address", lambda name: None)
    other_client, relayed = sent()
    assert direct_client == "promptlift" != other_client
    assert direct == relayed


def test_a_call_is_billed_to_the_organization_that_is_set(hosted, monkeypatch):
    monkeypatch.setenv("OPENAI_ORGANIZATION", "org-1")
    server, model = hosted("openai/gpt-4o-mini", "7")
    model.complete(ask())
    assert server.headers[0]["OpenAI-Organization"] == "org-1"


def test_a_price_needs_no_key_and_a_call_does(model_at, monkeypatch, dead_address):
    monkeypatch.setenv("OPENAI_API_BASE", dead_address)
    model = model_at(name="gpt-4o-mini")
    rates = model.price.input, model.price.output, model.price.cache_read
    assert rates == pytest.approx((0.15, 0.6, 0.075))
    assert (model.price.cache_write, model.price.tiers) == (None, ())
    for action in (model.check, lambda: model.complete(ask())):
        with pytest.raises(ModelError, match="OPENAI_API_KEY"):
            action()
    assert model.ledger.calls == 0


@pytest.mark.parametrize("name", ["openai/gpt-4o-mini", "anthropic/claude-sonnet-4-5"])
def test_an_unreachable_provider_is_named(hosted, name):
    server, model = hosted(name, "7")
    server.stop()
    with pytest.raises(ModelError, match=server.host):
        model.complete(ask())


def test_a_name_with_no_provider_names_the_fix(model_at):
    with pytest.raises(ModelError, match=r"ollama/llama3\.2"):
        model_at(name="llama3.2")


@pytest.mark.parametrize("ending", ["killed", "failing"])
def test_replicas_share_the_load_and_one_can_be_lost(serve, model_at, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-provider")

    def short_lived(body):
        if len(lost.requests) == 30 and ending == "killed":
            lost.stop()
        return echo(body) if len(lost.requests) < 30 else error(503, "going down")

    lost, kept = serve(short_lived), serve(echo)
    model = model_at(lost, kept, concurrency=4)
    assert ask_all(model, numbers(300)) == numbers(300)
    assert 30 <= len(lost.requests) < 60
    assert not any(headers["Authorization"] for headers in lost.headers + kept.headers)
    assert model_at(kept, lost).cached(ask(0))


def test_a_replica_that_never_started_costs_no_call(serve, model_at, dead_address):
    model = model_at(dead_address, serve(echo))
    assert ask_all(model, numbers(50)) == numbers(50)
    assert model.ledger.calls == 50
