"""Anthropic's, Gemini's and Azure's own protocols, beside what their makers' clients send."""

from base64 import b64decode

import openai
import pytest
from asking import CHAT, SCHEMA, TOOL, ask
from scripted import Raw, claude_reply, error, gemini_reply

from promptlift.models import ModelError, Request

CLAUDE, GEMINI = "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash"
FUNCTION, OSLO = TOOL["function"], {"city": "Oslo"}
PARAMS = {"stop": "END", "top_k": 3, "tool_choice": "required"}
WHOLE = Request(CHAT, SCHEMA, tools=[TOOL], params=PARAMS)
RULES = "Follow this rule. " * 400


def text(words):
    return [{"type": "text", "text": words}]


def assert_same_calls(server, *headers):
    ours, theirs = (
        (path, body, [sent[name] for name in headers])
        for path, body, sent in zip(server.paths, server.requests, server.headers, strict=True)
    )
    assert ours == theirs


def test_anthropic_gets_what_its_own_client_sends(hosted):
    anthropic = pytest.importorskip("anthropic")
    server, model = hosted(CLAUDE, "7")
    model.complete(WHOLE)
    image = {"type": "base64", "media_type": "image/png", "data": "AAAA"}
    call = {"type": "tool_use", "id": "call_1", "name": "weather", "input": OSLO}
    result = {"type": "tool_result", "tool_use_id": "call_1", "content": text("4 degrees")}
    question = [*text("How warm is it here?"), {"type": "image", "source": image}]
    tool = {"name": "weather", "description": FUNCTION["description"]}
    schema = anthropic.transform_schema(SCHEMA)
    anthropic.Anthropic(base_url=server.host).messages.create(
        model="claude-sonnet-4-5",
        system=text("Be brief."),
        messages=[
            {"role": "user", "content": question},
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ],
        max_tokens=512,
        tools=[tool | {"input_schema": FUNCTION["parameters"]}],
        tool_choice={"type": "any"},
        stop_sequences=["END"],
        output_config={"format": {"type": "json_schema", "schema": schema}},
        extra_body={"temperature": 0, "top_k": 3},
    )
    assert_same_calls(server)
    login = [server.headers[0][name] for name in ("x-api-key", "anthropic-version")]
    assert login == ["sk-secret", "2023-06-01"]


def test_gemini_gets_what_its_own_client_sends(hosted):
    genai = pytest.importorskip("google.genai")
    server, model = hosted(GEMINI, "7")
    model.complete(WHOLE._replace(params=PARAMS | {"reasoning_effort": "low"}))
    Part, options = genai.types.Part, {"base_url": server.host, "api_version": ""}
    call = Part.from_function_call(name="weather", args=OSLO)
    call.thought_signature = b"skip_thought_signature_validator"
    image = Part.from_bytes(data=b64decode("AAAA"), mime_type="image/png")
    result = Part.from_function_response(name="weather", response={"result": "4 degrees"})
    declared = {"name": "weather", "description": FUNCTION["description"]}
    declared["parameters_json_schema"] = FUNCTION["parameters"]
    client = genai.Client(api_key="sk-secret", vertexai=False, http_options=options)
    client.models.generate_content(
        model="gemini-2.5-flash",
        contents=[
            {"role": "user", "parts": [{"text": "How warm is it here?"}, image]},
            {"role": "model", "parts": [call]},
            {"role": "user", "parts": [result]},
        ],
        config={
            "system_instruction": {"parts": [{"text": "Be brief."}]},
            "temperature": 0,
            "max_output_tokens": 512,
            "top_k": 3,
            "stop_sequences": ["END"],
            "response_mime_type": "application/json",
            "response_json_schema": SCHEMA,
            "thinking_config": {"thinking_budget": 2048},
            "tools": [{"function_declarations": [declared]}],
            "tool_config": {"function_calling_config": {"mode": "ANY"}},
        },
    )
    server.requests[:] = map(in_one_spelling, server.requests)
    assert_same_calls(server, "x-goog-api-key", "Authorization")


def in_one_spelling(value):
    """Google's API takes a field in camel case or with underscores, and its client mixes them."""
    if isinstance(value, dict):
        return {key.replace("_", "").lower(): in_one_spelling(each) for key, each in value.items()}
    return list(map(in_one_spelling, value)) if isinstance(value, list) else value


def test_azure_gets_what_openais_client_sends(hosted, monkeypatch):
    monkeypatch.setenv("AZURE_API_VERSION", "2024-10-21")
    server, model = hosted("azure/mine", "7")
    model.complete(Request(CHAT, tools=[TOOL]))
    client = openai.AzureOpenAI(
        azure_endpoint=server.host, api_key="sk-secret", api_version="2024-10-21"
    )
    client.chat.completions.create(
        model="mine", messages=CHAT, tools=[TOOL], temperature=0, max_tokens=512
    )
    assert_same_calls(server, "api-key")


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        ("/openai/v1/", "/openai/v1/chat/completions"),
        (
            "/openai/deployments/d?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
        ),
    ],
)
def test_the_forms_of_an_azure_address(hosted, model_at, monkeypatch, ending, path):
    server, model = hosted("azure/mine", "7")
    monkeypatch.setenv("AZURE_API_BASE", server.host + ending)
    model_at(name=model.name).complete(ask())
    assert server.paths == [path]


def test_a_reasoning_model_gets_what_openais_client_sends(hosted, model_at, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-1")
    server, model = hosted("openai/gpt-5.2", "7")
    model.complete(Request(CHAT, params={"reasoning_effort": "low"}))
    openai.OpenAI(base_url=server.host).chat.completions.create(
        model="gpt-5.2", messages=CHAT, max_completion_tokens=512, reasoning_effort="low"
    )
    assert_same_calls(server, "Authorization", "OpenAI-Organization", "OpenAI-Project")


THOUGHT = {"type": "thinking", "thinking": "so, " * 3}
USE = {"type": "tool_use", "id": "call_0", "name": "weather", "input": OSLO}
CALLS = ({"id": "call_0", "name": "weather", "arguments": OSLO},)


@pytest.mark.parametrize(
    ("name", "response", "read"),
    [
        (CLAUDE, claude_reply(THOUGHT, "7"), {"text": "7", "reasoning_tokens": 3}),
        (CLAUDE, claude_reply(USE, finish="tool_use"), {"tool_calls": CALLS, "finish": "stop"}),
        (CLAUDE, claude_reply("so", finish="max_tokens"), {"finish": "length", "model": "claude"}),
        (CLAUDE, claude_reply(finish="refusal"), {"finish": "refused"}),
        (CLAUDE, error(400, "prompt is too long: 300000 tokens"), {"finish": "rejected"}),
        (
            GEMINI,
            gemini_reply({"text": "so", "thought": True}, "7", thoughtsTokenCount=900),
            {"text": "7", "reasoning_tokens": 900, "output_tokens": 905, "model": "gemini"},
        ),
        (
            GEMINI,
            gemini_reply({"functionCall": {"name": "weather", "args": OSLO}}),
            {"tool_calls": CALLS},
        ),
        (GEMINI, gemini_reply(finish="MAX_TOKENS"), {"finish": "length"}),
        (GEMINI, gemini_reply(finish="SAFETY"), {"finish": "refused"}),
        (GEMINI, Raw(body={"promptFeedback": {"blockReason": "OTHER"}}), {"finish": "refused"}),
    ],
)
def test_a_reply_is_read_in_its_own_protocol(hosted, name, response, read):
    reply = hosted(name, response)[1].complete(ask())
    assert {field: getattr(reply, field) for field in read} == read


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (CLAUDE, {"thinking": {"type": "enabled", "budget_tokens": 2048}, "max_tokens": 2560}),
        (
            "anthropic/claude-opus-4-7",
            {
                "thinking": {"type": "adaptive"},
                "output_config": {"effort": "low"},
                "max_tokens": 512,
            },
        ),
    ],
)
def test_an_effort_becomes_claudes_thinking_and_is_reserved(hosted, name, settings):
    server, model = hosted(name, "7")
    request = ask(params={"reasoning_effort": "low"})
    model.complete(request)
    (body,) = server.requests
    assert {name: body[name] for name in body.keys() - {"model", "messages"}} == settings
    assert model.worst_cost(request) > model.price.cost(0, body["max_tokens"])


@pytest.mark.parametrize(
    ("name", "words"),
    [(CLAUDE, "logit_bias: Extra inputs are not permitted"), (GEMINI, 'Unknown name "logitBias"')],
)
def test_a_param_that_the_protocol_lacks_is_named(hosted, name, words):
    with pytest.raises(ModelError, match="param logit_bias"):
        hosted(name, error(400, words))[1].complete(ask(params={"logit_bias": {}}))


def test_claude_is_not_held_to_an_open_object_and_is_told_rules_that_it_lacks(hosted):
    server, model = hosted(CLAUDE, "7")
    open_object, bounded = (
        {"type": "object", "properties": {"answer": answer}}
        for answer in ({"type": "object"}, {"type": "integer", "minimum": 1})
    )
    assert model.complete(ask(schema=open_object)).unconstrained
    assert not model.complete(ask(schema=bounded)).unconstrained
    assert "output_config" not in server.requests[0]
    assert server.requests[1]["output_config"]["format"]["schema"] == {
        "type": "object",
        "properties": {"answer": {"type": "integer", "description": '{"minimum": 1}'}},
        "additionalProperties": False,
    }


def test_anthropic_takes_a_token_as_a_login(hosted, model_at, monkeypatch):
    server, _ = hosted(CLAUDE, "7")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "token")
    model_at(name=CLAUDE).complete(ask())
    assert [server.headers[0][name] for name in ("Authorization", "x-api-key")] == [
        "Bearer token",
        None,
    ]


@pytest.mark.parametrize(
    ("systems", "questions", "marked"),
    [
        ([RULES] * 3, "abc", [False, True, True]),
        ([RULES] * 3, "aaa", [False] * 3),
        (["Be brief."] * 3, "abc", [False] * 3),
        ([f"{number} {RULES}" for number in range(3)], "abc", [False] * 3),
    ],
)
def test_only_a_long_start_that_prompts_share_is_cached(hosted, systems, questions, marked):
    server, model = hosted(CLAUDE, "7")
    for sample, (system, question) in enumerate(zip(systems, questions, strict=True)):
        turns = [("system", system), ("user", "A demo"), ("assistant", "7"), ("user", question)]
        messages = [{"role": role, "content": content} for role, content in turns]
        model.complete(Request(messages, sample=sample))
    assert [
        "cache_control" in body["messages"][1]["content"][0] for body in server.requests
    ] == marked
    assert str(server.requests).count("cache_control") == sum(marked)


def test_the_ledger_counts_what_claudes_cache_cost_and_saved(hosted):
    uses = ({"cache_creation_input_tokens": 1000}, {"cache_read_input_tokens": 1000})
    _, model = hosted(CLAUDE, *(claude_reply("7", **use) for use in uses))
    costs = [model.cost(model.complete(ask(number))) * 1e6 for number in range(2)]
    assert costs == pytest.approx([3750 + 105, 300 + 105])
    assert (model.ledger.input_tokens, model.ledger.saved * 1e6) == (2020, pytest.approx(1950))
