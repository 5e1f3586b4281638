"""The request that a user ships: named inputs, conversations, images, tools and settings."""

import asyncio
import base64
import json

import dspy
import pytest
from dspy_toy import lm_at
from scripted import completion
from toy import HINT, cli, flags, on, parity, parity_file, teachable, write_rows

import promptlift
from promptlift import PromptliftError

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
WEATHER = {
    "type": "function",
    "function": {"name": "weather", "parameters": {"type": "object", "properties": {"city": {}}}},
}
LEGAL = "Never promise a refund. Quote section 4(b) when asked about liability."


def turn(role, content):
    return {"role": role, "content": content}


def calling(name, **arguments):
    call = {"name": name, "arguments": json.dumps(arguments)}
    return completion(
        None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": call}]
    )


@pytest.fixture
def sent(serve):
    """The messages that measuring these rows sends, in the order of their text."""

    def measure(rows, **options):
        server = serve(lambda body: "x")
        promptlift.benchmark(rows, repeats=1, **{"grader": "exact_match", **on(server), **options})
        return sorted((body["messages"] for body in server.requests), key=json.dumps)

    return measure


@pytest.mark.parametrize(
    ("prompt", "content"),
    [
        ("Into {{language}}: {{text}}", "Into German: cat"),
        ("{Cust. msg (raw)} / {text}", "hello / cat"),
        ("{{ user.tier }}: {input}", "gold: cat"),
    ],
)
def test_any_column_that_a_prompt_names_is_filled(sent, prompt, content):
    row = {
        "text": "cat",
        "language": "German",
        "Cust. msg (raw)": "hello",
        "user": {"tier": "gold"},
    }
    options = {"input": "text", "expected": "expected", "prompt_text": prompt}
    assert sent([row | {"expected": "Katze"}], **options) == [[turn("user", content)]]


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("{Body}", r"Did you mean \{body\}"),
        ("{input} {{langauge}}", r"Did you mean \{language\}"),
        ("{input} {answer}", "is the gold"),
    ],
)
def test_a_near_miss_and_the_gold_are_refused(sent, prompt, message):
    rows = [{"body": "cat", "language": "German", "answer": "Katze"}]
    with pytest.raises(PromptliftError, match=message):
        sent(rows, input="body", expected="answer", prompt_text=prompt)


def test_an_input_that_the_prompt_does_not_name_is_still_sent(sent):
    rows = [{"input": "My Kettle leaks", "expected": "x", "variables": {"product": "Kettle"}}]
    assert sent(rows, prompt_text="Sort tickets about {product}") == [
        [turn("system", "Sort tickets about Kettle"), turn("user", "My Kettle leaks")]
    ]
    rows = [{"subject": "Hi", "body": "It leaks", "expected": "x"}]
    [messages] = sent(rows, input=["subject", "body"], prompt_text="Sort {subject}")
    assert "It leaks" in messages[-1]["content"]


def test_a_conversation_goes_as_its_turns(sent):
    chat = [
        turn("system", "Be brief."),
        turn("user", "Hi"),
        turn("assistant", "Yes?"),
        turn("user", "Bye"),
    ]
    rows = [{"messages": [*chat, turn("assistant", "Goodbye")]}]
    assert sent(rows) == [chat]
    [[system, *rest]] = sent(rows, prompt_text="Be kind.")
    assert (system, rest) == (turn("system", "Be kind.\n\nBe brief."), chat[1:])
    [messages] = sent(rows, technique="re-reading", task="Answer.")
    assert messages[1:3] == chat[1:3] and messages[-1]["content"].count("Bye") == 2


def test_an_image_goes_as_a_content_part(sent, tmp_path):
    (tmp_path / "dot.png").write_bytes(PIXEL)
    rows = write_rows(tmp_path, [{"photo": "dot.png", "question": "What?", "expected": "x"}])
    options = {"input": ["photo", "question"], "prompt_text": "Look: {photo} {question}"}
    [[message]] = sent(rows, **options)
    image = {"url": f"data:image/png;base64,{base64.b64encode(PIXEL).decode()}"}
    assert message["content"] == [
        {"type": "text", "text": "Look: "},
        {"type": "image_url", "image_url": image},
        {"type": "text", "text": " What?"},
    ]
    with pytest.raises(PromptliftError, match="takes no images"):
        promptlift.benchmark(rows, dry_run=True, grader="exact_match", **options)


def test_a_module_gets_a_files_image_and_history_in_dspys_types(sent, tmp_path):
    class Look(dspy.Signature):
        history: dspy.History = dspy.InputField()
        question: str = dspy.InputField()
        photo: dspy.Image = dspy.InputField()
        answer: str = dspy.OutputField()

    (tmp_path / "dot.png").write_bytes(PIXEL)
    history = [turn("user", "Hi"), turn("assistant", "Hello")]
    row = {"history": history, "photo": "dot.png", "question": "What?", "answer": "x"}
    first = sent(write_rows(tmp_path, [row]), program=dspy.Predict(Look))[0]
    assert [message["role"] for message in first] == ["system", "user", "assistant", "user"]
    assert any(part["type"] == "image_url" for part in first[-1]["content"])


def weather_rows(count=24):
    return [
        {
            "input": f"Is it raining in city {n}?",
            "expected": {"name": "weather", "arguments": {"city": n}},
        }
        if n % 2
        else {"input": f"Thanks {n} times", "expected": []}
        for n in range(count)
    ]


def test_tools_go_natively_and_calls_are_graded(serve, tmp_path):
    def script(body):
        text = body["messages"][-1]["content"]
        number = int("".join(filter(str.isdigit, text)))
        return calling("weather", city=number % 3) if "raining" in text or not number else "Sure."

    (tmp_path / "tools.json").write_text(json.dumps([WEATHER]))
    server, rows = serve(script), write_rows(tmp_path, weather_rows(4))
    options = ["--dataset", rows, "--tools", tmp_path / "tools.json", "--repeats", 1, "--json"]
    run = cli("benchmark", *options, *flags(server)).json
    assert run["results"][0]["quality"]["value"] == 0.5  # One needless call, one wrong argument.
    assert all(b["tools"] == [WEATHER] and "response_format" not in b for b in server.requests)
    assert "takes no tool" in cli("benchmark", *options).err


@pytest.mark.parametrize("algo", ["race", "bootstrap"])
def test_a_demo_of_a_tool_call_is_a_tool_call_with_its_result(serve, algo):
    def script(body):
        text, is_taught = body["messages"][-1]["content"], "tool_calls" in str(body["messages"])
        if is_taught and text.startswith("Is it raining"):
            return calling("weather", city=int(text[22:-1]))
        return "Sure."

    server = serve(script)
    run = promptlift.optimize(weather_rows(80), tools=[WEATHER], algo=algo, repeats=1, **on(server))
    assert (run.winner, run.arm().quality.value) == (algo, 1)
    roles = " ".join(message["role"] for message in server.requests[-1]["messages"])
    assert max(
        " ".join(m["role"] for m in b["messages"]).count("assistant tool user")
        for b in server.requests
    )
    assert roles.endswith("user")


def test_settings_reach_the_model_the_cache_key_and_the_record(serve, tmp_path):
    server = serve(teachable)
    shared = [
        "benchmark",
        "--dataset",
        parity_file(tmp_path, 10),
        "--repeats",
        1,
        "--json",
        *flags(server),
    ]
    given = ["--param", "top_p=0.5", "--param", 'stop=["END"]', "--param", "user=me"]
    runs = [cli(*shared, *given, "--reasoning-effort", e).json for e in ("low", "high", "high")]
    due = {"top_p": 0.5, "stop": ["END"], "user": "me", "reasoning_effort": "high"}
    assert [run["calls"] for run in runs] == [10, 10, 0]
    assert due.items() <= server.requests[-1].items()
    assert runs[-1]["results"][0]["program"]["params"] == due
    assert "KEY=VALUE" in cli(*shared, "--param", "top_p").err


def test_a_prompt_on_a_dspy_lm_takes_its_settings(serve, tmp_path):
    server = serve(teachable)
    model = lm_at(server, temperature=0.5, max_tokens=50, top_p=0.9)
    runs = [promptlift.benchmark(parity_file(tmp_path, 10), model=model, repeats=1) for _ in "12"]
    assert [(run.calls, run.arm().quality.value) for run in runs] == [(10, 0.5), (0, 0.5)]
    assert {"temperature": 0.5, "top_p": 0.9}.items() <= server.requests[0].items()


@pytest.mark.parametrize("algo", ["race", "native", "mipro", "gepa"])
def test_a_users_rules_survive_or_are_listed(serve, tmp_path, algo):
    options = {"prompt_text": f"Even or odd? {LEGAL}", "algo": algo, "demos": False, "repeats": 1}
    rows, server = parity_file(tmp_path), serve(teachable)
    free = promptlift.optimize(rows, **options, **on(server)).arm(algo)
    only_adds = algo in ("race", "native")
    assert (LEGAL in free.program.answering.instruction) == only_adds
    assert ("Never promise a refund." in free.search.removed) != only_adds

    server = serve(teachable)
    kept = promptlift.optimize(rows, keep=LEGAL, **options, **on(server)).arm()
    asked = [
        b["messages"] for b in server.requests if b["messages"][-1]["content"].startswith("ticket")
    ]
    assert all(LEGAL in messages[0]["content"] for messages in asked)
    assert HINT in kept.program.answering.instruction
    with pytest.raises(PromptliftError, match="not in the prompt"):
        promptlift.optimize(rows, keep="Be brief.", **options, **on(server))


def letters(count=60):
    return [
        {"subject": f"Letter {n}", "body": f"ticket #{n}#", "label": parity(n)}
        for n in range(count)
    ]


def test_rows_that_a_prompt_shows_are_never_scored(serve, tmp_path):
    options = {"expected": "label", "repeats": 1, **on(serve(lambda body: "even"))}
    run = promptlift.optimize(letters(), input="body", algo="bootstrap", **options)
    saved, held_out = run.program_path(run.arm("bootstrap")), run.n
    assert (
        promptlift.benchmark(letters(), input=["subject", "body"], program=saved, **options).n
        == held_out
    )
    shots = [turn("user", "Q: ticket #3#"), turn("assistant", "odd")]
    shots += [turn("user", "ticket #4#"), turn("assistant", "even")]
    pasted = json.dumps([turn("system", "Sort it."), *shots, turn("user", "Q: {input}")])
    assert promptlift.benchmark(letters(), input="body", prompt_text=pasted, **options).n == 58


@pytest.fixture
def loaded(serve, tmp_path):
    """A measured prompt of two columns as a module, and the messages that measured one row."""
    server = serve(lambda body: "even")
    options = {"input": ["subject", "body"], "expected": "label", "technique": "step-back"}
    run = promptlift.benchmark(
        letters(20)[:1], labels="even,odd", repeats=1, **options, **on(server)
    )
    promptlift.export_run(run, "dspy", tmp_path / "out")
    return promptlift.load_program(tmp_path / "out" / "program.yaml"), server.requests


def test_a_loaded_program_takes_its_own_lm_named_inputs_and_acall(loaded, serve):
    module, measured = loaded
    own, inputs = serve(lambda body: "even"), {"body": "ticket #0#", "subject": "Letter 0"}
    module.set_lm(lm_at(own, cache=False))
    assert module(**inputs).output == asyncio.run(module.acall(**inputs)).output == "even"
    assert [b["messages"] for b in own.requests] == [b["messages"] for b in measured] * 2
    with pytest.raises(TypeError, match="'subject'"):
        module(body="ticket #0#")


def test_a_loaded_program_works_inside_a_users_module(loaded, serve):
    class Outer(dspy.Module):
        def __init__(self):
            self.inner = loaded[0]

        def forward(self, subject, body):
            return dspy.Prediction(label=self.inner(subject=subject, body=body).output)

    server = serve(lambda body: parity(int(body["messages"][-1]["content"].split("#")[-2])))
    run = promptlift.benchmark(letters(10), program=Outer(), repeats=2, **on(server))
    assert (run.arm().quality.value, run.calls, len(server.requests)) == (1, 40, 40)


@pytest.mark.parametrize(("model", "key"), [("claude-x", "explanation"), ("other", "reasoning")])
def test_claude_is_asked_for_an_explanation_and_not_its_reasoning(tmp_path, serve, model, key):
    server = serve(lambda body: json.dumps({key: "It ends so.", "answer": {"label": "even"}}))
    options = {"technique": "chain-of-draft", "limit": 10, "repeats": 1}
    options |= {"model": model, "base_url": server.url}
    run = promptlift.benchmark(parity_file(tmp_path), **options)
    sent = server.requests[0]
    assert list(sent["response_format"]["json_schema"]["schema"]["properties"]) == [key, "answer"]
    assert f'under "{key}"' in sent["messages"][0]["content"]
    assert 0 < run.arm().quality.value < 1
