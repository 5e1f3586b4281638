"""What servers send, and what the gateway makes of it."""

import random
from collections import Counter
from threading import BoundedSemaphore, Event
from time import sleep
from traceback import format_exception
from urllib.parse import unquote

import pytest
from asking import SCHEMA, ask, ask_all, echo, numbers
from scripted import DROP, Raw, completion, error, in_turn

from promptlift.models import ModelError, ModelSpec, NoReplyError, response_format
from promptlift.models.chat import chat_fields
from promptlift.models.throttle import Throttle

PASSING_FAULTS = [
    error(429, "slow down", {"Retry-After": "0"}),
    error(500, "oops"),
    Raw(502, "<html>Bad gateway</html>"),
    DROP,
    Raw(body={"error": {"code": 429}}),
    Raw(body={"id": "no choices"}),
    Raw(body={"choices": []}),
    Raw(body={"choices": [{"message": None}]}),
    Raw(body='{"choices": [{"mess'),
    Raw(body="[" * 100_000),
    completion("half", "error"),
    completion("half", "abort"),
    completion("half", "insufficient_system_resource"),
    completion("", None, (0, 0)),
]


def labelled(labels):
    answer = {"type": "string", "enum": labels}
    return SCHEMA | {"properties": SCHEMA["properties"] | {"answer": answer}}


def test_only_the_plain_fields_are_sent(serve, model_at):
    server = serve(echo)
    model = model_at(f"{server.url}/chat/completions/")
    reply = model.complete(ask("{{env.HOME}} é", sample=2))
    model.complete(ask(schema=SCHEMA))
    plain, constrained = server.requests
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("{{env.HOME}} é", 10, 5)
    assert server.paths[0] == "/v1/chat/completions"
    assert list(plain) == ["model", "messages", "temperature", "max_tokens"]
    sent = constrained["response_format"]["json_schema"]
    assert list(sent["schema"]["properties"]) == ["reasoning", "answer"]


@pytest.mark.parametrize(
    ("schema", "strict"),
    [
        (SCHEMA, True),
        (SCHEMA | {"properties": dict.fromkeys(SCHEMA["required"], SCHEMA)}, True),
        (SCHEMA | {"required": ["answer"]}, False),
        (SCHEMA | {"additionalProperties": True}, False),
        (SCHEMA | {"allOf": []}, False),
        (SCHEMA | {"properties": {"reasoning": {}, "answer": True}}, False),
        (SCHEMA | {"$defs": {"open": {"type": ["object", "null"]}}}, False),
        ({"type": "array", "items": SCHEMA}, False),
        (labelled(numbers(1000)), True),
        (labelled(numbers(1001)), False),
        (labelled(['12" screen']), False),
        (labelled(["two\nlines"]), False),
    ],
)
def test_strict_only_where_the_schema_qualifies(schema, strict):
    assert response_format(schema)["json_schema"]["strict"] is strict


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_is_retried_and_counted(serve, model_at, fault):
    server = serve(in_turn(fault, "7"))
    model = model_at(server)
    assert model.complete(ask()).text == "7"
    assert model.ledger.calls == len(server.requests) == 2
    assert model_at(server).complete(ask()).text == "7"


def test_one_call_in_five_failing_changes_no_reply(serve, model_at):
    attempts = Counter()

    def flaky(body):
        attempts[echo(body)] += 1
        chance = random.Random(f"{echo(body)} {attempts[echo(body)]}")
        return chance.choice(PASSING_FAULTS) if chance.random() < 0.2 else echo(body)

    server = serve(flaky)
    model = model_at(server)
    assert ask_all(model, numbers(300)) == numbers(300)
    assert model.ledger.calls == len(server.requests) > 340


@pytest.mark.parametrize(
    ("headers", "least"),
    [
        ({"Retry-After": "2.5"}, 2.5),
        ({"retry-after-ms": "1500", "Retry-After": "0"}, 1.5),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "soon"}, 0),
    ],
)
def test_retry_after_is_honoured(serve, model_at, monkeypatch, headers, least):
    waits = []
    monkeypatch.setattr(Throttle, "sleep", lambda self, seconds: waits.append(seconds))
    model_at(serve(in_turn(error(429, "slow down", headers), "7"))).complete(ask())
    assert waits == [pytest.approx(least, abs=0.01)]


def test_a_delay_in_the_body_is_honoured(serve, model_at, monkeypatch):
    waits = []
    monkeypatch.setattr(Throttle, "sleep", lambda self, seconds: waits.append(seconds))
    model_at(serve(in_turn(error(429, "slow", details=[{"retryDelay": "37s"}]), "7"))).complete(
        ask()
    )
    assert waits == [37]


def test_a_wait_of_hours_stops_the_run(serve, model_at):
    server = serve(in_turn(error(429, "daily limit", {"Retry-After": "7200"})))
    outcomes = ask_all(model_at(server, concurrency=1), numbers(5))
    assert all(isinstance(each, NoReplyError) and "7200" in str(each) for each in outcomes)
    assert len(server.requests) == 1


def test_concurrency_adapts_to_a_rate_limit(serve, model_at):
    places = BoundedSemaphore(2)

    def two_at_a_time(body):
        if not places.acquire(blocking=False):
            return error(429, "too many at once")
        sleep(0.003)
        places.release()
        return echo(body)

    model = model_at(serve(two_at_a_time), concurrency=32)
    assert ask_all(model, numbers(200)) == numbers(200)
    assert model.ledger.calls < 300


def test_a_rate_limit_uses_up_no_retries(serve, model_at):
    server = serve(in_turn(*[error(429, "slow down")] * 9, "7"))
    assert model_at(server).complete(ask()).text == "7"


@pytest.mark.parametrize(
    ("response", "fix"),
    [
        (error(401, "bad key"), "PROMPTLIFT_API_KEY"),
        (error(404, "The model m does not exist"), "--model"),
        (error(400, "Model Not Exist"), "--model"),
        (error(429, "Quota exceeded", code="insufficient_quota"), "credit"),
        (error(400, "Your credit balance is too low"), "credit"),
        (error(402, "pay"), "credit"),
        (error(400, "You have reached your specified API usage limits."), "limit"),
        (error(429, "No", details={"error_code": "enforced_spend_limit_reached"}), "limit"),
        (
            error(400, "Host failed", metadata={"raw": '{"error": "unknown model"}'}),
            "Check --model,",
        ),
        (error(400, "temperature must be at most 2"), "settings"),
        (Raw(307, headers={"Location": "/elsewhere"}), "final address"),
    ],
)
def test_a_fault_that_the_user_must_mend_stops_every_call(serve, model_at, response, fix):
    server = serve(in_turn(response))
    outcomes = ask_all(model_at(server, concurrency=2), numbers(20))
    assert all(isinstance(each, ModelError) and fix in str(each) for each in outcomes)
    assert len(server.requests) <= 2


@pytest.mark.parametrize("concurrency", [1, 8])
def test_only_the_rows_that_got_no_reply_are_sent_again(serve, model_at, concurrency):
    server = serve(lambda body: error(500, "oops") if echo(body) in ("0", "1") else echo(body))
    outcomes = ask_all(model_at(server, concurrency=concurrency), numbers(20))
    assert [type(each) for each in outcomes] == [NoReplyError] * 2 + [str] * 18
    server.script = echo
    server.requests.clear()
    assert ask_all(model_at(server), numbers(20)) == numbers(20)
    assert sorted(map(echo, server.requests)) == ["0", "1"]


@pytest.mark.parametrize("response", [error(500, "oops"), error(429, "slow down"), DROP])
def test_a_server_that_fails_every_call_is_given_up_on(serve, model_at, monkeypatch, response):
    monkeypatch.setattr("promptlift.models.throttle.MAX_PAUSES", 5)
    server = serve(in_turn(response))
    outcomes = ask_all(model_at(server, concurrency=4), numbers(1000))
    assert all(isinstance(each, NoReplyError) for each in outcomes)
    assert len(server.requests) < 200


def test_an_unreachable_server_is_named(model_at, dead_address):
    model = model_at(dead_address)
    outcomes = ask_all(model, numbers(100))
    assert all(isinstance(each, ModelError) and dead_address in str(each) for each in outcomes)
    assert model.ledger.calls == 0


def test_a_server_lost_in_mid_run_leaves_the_run_resumable(serve, model_at):
    server = serve(echo)
    model = model_at(server)
    model.complete(ask())
    server.stop()
    assert all(isinstance(each, NoReplyError) for each in ask_all(model, numbers(200)))


def test_a_silent_server_times_out(serve, model_at):
    done = Event()
    server = serve(lambda body: done.wait() and "late")
    with pytest.raises(NoReplyError, match="no reply in"):
        model_at(server, timeout=0.05).complete(ask())
    done.set()


@pytest.mark.parametrize(
    ("field", "words", "setting"),
    [
        (
            "max_tokens",
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            {"token_limit_field": "max_completion_tokens"},
        ),
        (
            "temperature",
            "Unsupported value: 'temperature' does not support 0 with this model.",
            {"send_temperature": False},
        ),
        ("response_format", "This response_format type is unavailable", {}),
    ],
)
def test_a_refused_field_is_adapted_to_once(serve, model_at, field, words, setting):
    server = serve(lambda body: error(400, words) if field in body else "7")
    for texts in ("ab", "bc"):  # The second run learns it from the cache.
        model = model_at(server)
        replies = [model.complete(ask(text, schema=SCHEMA)) for text in texts]
        assert {(r.text, r.unconstrained) for r in replies} == {("7", field == "response_format")}
        assert setting == {name: model.settings[name] for name in setting}
        assert field not in chat_fields(ask(schema=SCHEMA), model.settings)
    assert [field in body for body in server.requests] == [True, False, False, False]


@pytest.mark.parametrize(
    ("response", "text", "finish"),
    [
        (completion(None, "length", reasoning_content="so 7"), "", "length"),
        (completion("<think>maybe 5</think>\n7"), "7", "stop"),
        (completion("<think>The labels seem to", "length"), "", "length"),
        (completion("[THINK]maybe 5[/THINK]7"), "7", "stop"),
        (completion(" <Thinking>5</Thinking>\n<reasoning>6</reasoning> 7"), "7", "stop"),
        (completion("maybe 5</think>7"), "7", "stop"),
        (
            completion("<|channel|>analysis<|message|>5<|end|><|channel|>final<|message|>7"),
            "7",
            "stop",
        ),
        (completion("<b>7</b>"), "<b>7</b>", "stop"),
        (completion("", "refusal"), "", "refused"),
        (completion("Write <think> first."), "Write <think> first.", "stop"),
        (completion(None, refusal="I cannot."), "", "refused"),
        (completion("", "content_filter"), "", "refused"),
        (completion(""), "", "stop"),
        (completion("7", "eos"), "7", "stop"),
        (completion("7", "model_length"), "7", "length"),
        (completion("77", "repetition"), "77", "length"),
        (completion("7", "sensitive"), "7", "refused"),
        (completion([{"type": "thinking"}, {"type": "text", "text": "7"}]), "7", "stop"),
        (completion("7\ud83d"), "7?", "stop"),
    ],
)
def test_a_reply_is_read_without_its_reasoning(serve, model_at, response, text, finish):
    model = model_at(serve(in_turn(response)))
    reply = model.complete(ask())
    assert (reply.text, reply.finish, model.ledger.tokens) == (text, finish, 15)


@pytest.mark.parametrize(
    "words",
    ["Lower max_completion_tokens: the maximum context length is 8", "The input was flagged"],
)
def test_a_rejected_prompt_fails_alone_until_the_server_takes_it(serve, model_at, words):
    server = serve(lambda body: error(400, words) if echo(body) == "0" else echo(body))
    model = model_at(server)
    assert ask_all(model, numbers(3)) == ["", "1", "2"]
    reply = model.complete(ask(0))
    assert (reply.finish, model.ledger.calls) == ("rejected", 3)
    assert words in reply.detail
    server.script = echo
    assert model_at(server).complete(ask(0)).text == "0"


def test_a_tag_that_the_prompt_asks_for_as_a_field_is_kept(serve, model_at):
    model = model_at(serve(echo))
    fields = "<reasoning>so</reasoning><answer>7</answer>"
    assert model.complete(ask(fields)).text == fields
    assert model.complete(ask("<thinking>so</thinking>7")).text == "7"
    assert model.complete(ask("<thinking>so</thinking>8", native=object())).text != "8"


@pytest.mark.parametrize("query", ["k=ab1", "sig=s3cr%2Bt", "tok3n"])
def test_a_short_secret_in_the_query_is_never_shown(serve, model_at, query):
    secret = query.rpartition("=")[2]
    server = serve(in_turn(error(401, f"Bad: /v1?{query}, read as {unquote(secret)}")))
    with pytest.raises(ModelError, match="Bad: /v1") as raised:
        model_at(f"{server.url}?{query}").complete(ask())
    assert secret not in str(raised.value) and unquote(secret) not in str(raised.value)


@pytest.mark.parametrize(
    "response",
    [
        error(400, "No: “Ada” (Lovelace)", code="bad_thing"),
        error(400, "top_k is wrong for Ada"),
        error(401, "Ada"),
        error(400, "The prompt is too long: Ada"),
        Raw(500, "<p>Ada"),
        completion(None, refusal="Not for Ada."),
    ],
)
def test_a_private_run_never_shows_the_servers_words(serve, model_at, response):
    model = model_at(serve(in_turn(response)), private=True)
    try:
        shown = str(model.complete(ask(params={"top_k": 1})))
    except (ModelError, NoReplyError) as raised:
        shown = "".join(format_exception(raised)) + model.last_error
        assert str(response.status) in shown
    assert "withheld" in shown
    assert "Ada" not in shown and "Lovelace" not in shown


def test_only_its_own_key_goes_to_a_base_url(serve, model_at, monkeypatch):
    server = serve(echo)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-provider")
    model_at(server, name="openai/gpt-4o").complete(ask(1))
    monkeypatch.setenv("PROMPTLIFT_API_KEY", "sk-own\n")
    model_at(server).complete(ask(2))
    model_at(server, send_key=False).complete(ask(3))
    assert [each["Authorization"] for each in server.headers] == [None, "Bearer sk-own", None]


def test_credentials_are_sent_and_never_shown(serve, model_at):
    server = serve(in_turn(error(401, "hunter2 and a-long-query-key are wrong")))
    url = server.url.replace("//", "//me:hunter2@") + "?key=a-long-query-key"
    model = model_at(url)
    with pytest.raises(ModelError) as raised:
        model.complete(ask())
    spec = ModelSpec(base_urls=[url])
    shown = f"{raised.value} {model.description} {model.identity} {spec!r} {spec.model_dump_json()}"
    assert "hunter2" not in shown and "a-long-query-key" not in shown
    assert model.base_url == server.url
    assert server.headers[0]["Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert server.paths[0].endswith("/completions?key=a-long-query-key")


@pytest.mark.parametrize("url", ["localhost:8000", "file:///x", "http://", "http://a:b", ""])
def test_a_malformed_address_is_refused(model_at, url):
    with pytest.raises(ModelError, match="not a server's address"):
        model_at(url)


def test_a_base_url_needs_a_name(serve, model_at):
    with pytest.raises(ModelError, match="--model"):
        model_at(serve(echo), name=None)
