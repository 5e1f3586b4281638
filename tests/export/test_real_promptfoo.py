"""The real promptfoo sends what we measured, and scores it as we did. See docs/export.md."""

import json
import os
import subprocess

import awkward
import judges
import pytest
from awkward import DEMOS, SCHEMA, TEXTS, in_any_order, says_09, scored_rows
from dspy_toy import lm_at
from export.samples import PARAMS, TOOLS, calls_weather, chat_rows, image_rows, tool_rows
from scripted import completion, error, ollama_reply
from toy import on, write_rows

import promptlift
from promptlift.programs import Program, Stage

PROMPTFOO = os.environ.get("PROMPTFOO")
pytestmark = pytest.mark.skipif(not PROMPTFOO, reason="PROMPTFOO does not name the executable")


@pytest.fixture
def replay(tmp_path):
    """Runs promptfoo on a run's export, holds it to the run, and gives the provider's id."""

    def check(run, server):
        out, measured = tmp_path / "export", list(server.requests)
        promptlift.export_run(run, "promptfoo", out)
        server.requests.clear()
        server.headers.clear()
        quiet = {
            "PROMPTFOO_CONFIG_DIR": str(tmp_path / "promptfoo"),
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
        }
        options = ["--no-cache", "--no-table", "--no-write", "-j", "2", "-o", "results.json"]
        done = subprocess.run(
            [PROMPTFOO, "eval", *options], cwd=out, env=os.environ | quiet, capture_output=True
        )
        assert done.returncode in (0, 100), (done.stdout + done.stderr).decode()
        results = json.loads((out / "results.json").read_text("utf-8"))["results"]["results"]
        results.sort(key=lambda result: result["testIdx"])
        assert in_any_order(server.requests) == in_any_order(measured)
        ours = [score for _, score in scored_rows(run)]
        assert [result["score"] for result in results] == pytest.approx(ours), results
        assert min(ours) < max(ours)
        return results[0]["provider"]["id"]

    return check


def test_awkward_inputs_instruction_and_demos(tmp_path, serve, replay, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    server = serve(says_09)
    assert replay(awkward.measure(tmp_path, server, demos=DEMOS), server) == "openai:chat:scripted"
    assert not any("sk-for" in headers.get("Authorization", "") for headers in server.headers)


def test_a_retrieving_program_whose_replies_reason_fail_and_are_cut_off(tmp_path, serve, replay):
    reasoned = json.dumps({"reasoning": "not 1e3", "answer": {"label": "09"}})
    replies = {
        TEXTS[0]: completion(reasoned, "length"),
        TEXTS[1]: completion(None, "length", reasoning_content="so 1e3"),
        TEXTS[2]: completion(f"<think>1e3</think>{reasoned}", reasoning="1e3"),
        TEXTS[3]: error(400, "maximum context length exceeded", code="context_length_exceeded"),
        TEXTS[4]: completion(reasoned, "content_filter"),
    }
    server = serve(lambda body: replies.get(body["messages"][-1]["content"], reasoned))
    run = awkward.measure(tmp_path, server, demos=DEMOS, retrieve=2, gives="reasoned answer")
    assert run.arm().errors == 4
    assert replay(run, server) == "openai:chat:scripted"


def test_ollama(tmp_path, serve, replay, monkeypatch):
    def script(body):
        is_cut = body["messages"][-1]["content"] == TEXTS[0]
        return ollama_reply(says_09(body), "length" if is_cut else "stop")

    server = serve(script)
    monkeypatch.setenv("OLLAMA_HOST", server.host)
    rows, program = awkward.rows_file(tmp_path, TEXTS[:3]), awkward.program_file(tmp_path)
    run = promptlift.benchmark(rows, program=program, model="ollama/scripted", repeats=1)
    assert replay(run, server) == "ollama:chat:scripted"


def test_a_hosted_reasoning_model(tmp_path, serve, replay, monkeypatch):
    server = serve(says_09)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-scripted")
    rows, program = awkward.rows_file(tmp_path, TEXTS[:2]), awkward.program_file(tmp_path)
    run = promptlift.benchmark(
        rows, program=program, model="openai/gpt-5-mini", repeats=1, temperature=1
    )
    assert replay(run, server) == "openai:chat:gpt-5-mini"
    assert server.headers[0]["Authorization"] == "Bearer sk-scripted"


def test_rows_with_schemas_of_their_own(tmp_path, serve, replay):
    rows = (
        {"input": name, "expected": {name: ["a", "b"]}, "response_schema": list_under(name)}
        for name in ("people", "places")
    )
    server = serve(lambda body: '{"people": ["a"]}')
    run = promptlift.benchmark(write_rows(tmp_path, rows), repeats=1, **on(server))
    assert replay(run, server) == "openai:chat:scripted"
    assert server.requests[0]["response_format"] != server.requests[1]["response_format"]


@pytest.mark.parametrize(
    ("text", "provider"),
    [("we saw Oslo", "openai:chat:scripted"), ("Oslo in 2024", "file://hooks.py")],
)
def test_a_program_that_labels_spotted_phrases(tmp_path, serve, replay, text, provider):
    server = serve(awkward.labels_all_as_people)
    run = awkward.measure_spans(tmp_path, server, ["Ann met Bo", text])
    assert replay(run, server) == provider


def list_under(name):
    return {"type": "object", "properties": {name: {"type": "array", "items": {"type": "string"}}}}


def test_a_users_grader_a_gate_and_a_schema_that_promptfoo_would_rewrite(tmp_path, serve, replay):
    (tmp_path / "mine.py").write_text(
        "import promptlift\n\n@promptlift.grader\ndef airy(output):\n"
        "    return output.count(' ') / 10\n"
    )
    awkward.rows_file(tmp_path, TEXTS[:3])
    task = tmp_path / "task.yaml"
    task.write_text(
        "rows: rows.jsonl\ninstruction: Label it.\ngates: [length_limit]\n"
        "grader_options: {max_chars: 20}\n"
    )
    schema = {"$defs": {"a": SCHEMA}, "$ref": "#/$defs/a", "description": " ".join(TEXTS)}
    spaces = dict(zip(TEXTS, (1, 3, 9), strict=False))
    server = serve(
        lambda body: '{"label":' + " " * spaces[body["messages"][-1]["content"]] + '"09"}'
    )
    program = awkward.program_file(tmp_path, schema)
    run = promptlift.benchmark(
        task, program=program, grader=tmp_path / "mine.py", repeats=1, **on(server)
    )
    assert sorted(score for _, score in scored_rows(run)) == [0, 0.1, 0.3]
    assert replay(run, server) == "file://hooks.py"


@pytest.mark.parametrize("own_tools", [False, True])
def test_tools_and_params_on_openai(serve, replay, monkeypatch, own_tools):
    server = serve(calls_weather)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-scripted")
    rows, model = tool_rows(own_tools), "openai/o3-mini" if own_tools else "openai/gpt-4o"
    run = promptlift.benchmark(rows, tools=TOOLS, model=model, repeats=1, **PARAMS)
    assert replay(run, server) == model.replace("/", ":chat:")


def test_tool_calls_beside_reasoning(serve, replay):
    def script(body):
        if not isinstance(reply := calls_weather(body), str):
            reply.body["choices"][0]["message"]["reasoning"] = "A tool knows."
        return reply

    server = serve(script)
    run = promptlift.benchmark(tool_rows(), tools=TOOLS, repeats=1, **PARAMS, **on(server))
    assert replay(run, server) == "file://hooks.py"


def test_conversations_and_params(serve, replay):
    server = serve(lambda body: "yes")
    options = {"repeats": 1, **PARAMS, **on(server)}
    program = Program(stages={"answer": Stage(instruction=awkward.INSTRUCTION + " {#")})
    run = promptlift.benchmark(chat_rows(), program=program, **options)
    assert replay(run, server) == "openai:chat:scripted"


def test_images_tools_and_params_on_ollama(tmp_path, serve, replay, monkeypatch):
    call = {"function": {"name": "get_weather", "arguments": {"city": "Oslo"}}}
    server = serve(lambda body: ollama_reply("", tool_calls=[call]))
    monkeypatch.setenv("OLLAMA_HOST", server.host)
    pairs = zip(image_rows(tmp_path), tool_rows(), strict=False)
    rows = write_rows(tmp_path, (row | {"expected": gold["expected"]} for row, gold in pairs))
    options = {"input": ["question", "photo"], "tools": TOOLS, "repeats": 1, **PARAMS}
    run = promptlift.benchmark(rows, model="ollama/scripted", **options)
    assert replay(run, server) == "ollama:chat:scripted"


def test_a_schema_that_was_refused_for_one_row(tmp_path, serve, replay):
    def script(body):
        is_refused = "places" in str(body.get("response_format"))
        return error(400, "invalid response_format") if is_refused else '{"people": ["a"]}'

    rows = (
        {"input": name, "expected": {name: ["a"]}, "response_schema": list_under(name)}
        for name in ("people", "places")
    )
    server = serve(script)
    run = promptlift.benchmark(write_rows(tmp_path, rows), repeats=1, **on(server))
    server.requests[:] = [body for body in server.requests if isinstance(script(body), str)]
    assert replay(run, server) == "openai:chat:scripted"


def test_a_dspy_lm(serve, replay):
    server = serve(lambda body: "yes")
    run = promptlift.benchmark(chat_rows(), model=lm_at(server, top_p=0.5), repeats=1)
    assert replay(run, server) == "file://hooks.py"


def test_a_judge(tmp_path, serve, replay):
    server = serve(judges.script())
    options = {"judge": "correct", "judge_model": "strict", "limit": 3, "repeats": 1, **on(server)}
    run = promptlift.benchmark(judges.questions(tmp_path), **options)
    assert replay(run, server) == "openai:chat:scripted"
