"""Each form carries settings, tools, conversations and images, or names one that can."""

import inspect
import json
import runpy

import pytest
import yaml
from dspy_toy import lm_at
from export.samples import (
    CHATS,
    PARAMS,
    PNG,
    TOOLS,
    calls_weather,
    chat_rows,
    image_rows,
    tool_rows,
)
from hypothesis import given
from hypothesis import strategies as st
from scripted import ollama_reply
from toy import on, write_rows

import promptlift
from promptlift import PromptliftError
from promptlift.data import values_of
from promptlift.export import export_files
from promptlift.export.inputs import row_values
from promptlift.programs import Program, Stage
from promptlift.records.store import Store

MAILS = [
    {"subject": "Refund {body}", "body": "Charged twice.", "from": "Ann", "label": "yes"},
    {"subject": "Hello", "body": "", "from": "Bo", "label": "no"},
]
COLUMNS = {"input": ["subject", "body", "from"], "expected": "label"}


@pytest.fixture
def measure(serve):
    """A run, and the requests that it sent."""

    def run(rows, script=lambda body: "yes", **options):
        server = serve(script)
        return promptlift.benchmark(rows, repeats=1, **on(server) | options), server.requests

    return run


@pytest.fixture
def python(tmp_path):
    def exported(run):
        promptlift.export_run(run, "python", tmp_path / "out")
        return runpy.run_path(tmp_path / "out" / "prompt.py")

    return exported


def same(bodies, others):
    texts = ([json.dumps(body, sort_keys=True) for body in side] for side in (bodies, others))
    return sorted(next(texts)) == sorted(next(texts))


def inputs_of(row):
    return {name: value for name, value in row.items() if name in COLUMNS["input"]}


@pytest.mark.parametrize("prompt", ["Sort it.", "{from} wrote {subject}: {body}"])
def test_python_takes_the_columns_and_a_missing_one_raises(measure, python, prompt):
    run, sent = measure(MAILS, prompt_text=prompt, **COLUMNS)
    build = python(run)["build_request"]
    assert same([build(**inputs_of(row)) for row in MAILS], sent)
    assert {"subject", "body"} <= inspect.signature(build).parameters.keys()
    with pytest.raises(TypeError, match="needs the input 'body', 'from'"):
        build(subject="Hello")
    if "{" in prompt:
        with pytest.raises(TypeError, match="needs the input 'body', 'from', 'subject'"):
            build("subject: Hello")
    else:
        assert build("subject: Hello\nfrom: Bo") in sent
        assert "`name: text` for each of subject, body, from" in str(export_files(run, "text"))


def test_a_run_that_named_no_inputs_gets_them_from_its_rows(tmp_path, measure, python):
    program = Program(stages={"answer": Stage(instruction="About {subject}.")})
    run, sent = measure(MAILS, program=program, **COLUMNS)
    with Store() as store:
        store.db.execute("UPDATE examples SET record = json_remove(record, '$.inputs')")
    build = python(run)["build_request"]
    assert same([build(**inputs_of(row)) for row in MAILS], sent)
    assert build("subject: Hello\nfrom: Bo", subject="Hello") in sent
    promptlift.export_run(run, "dspy", tmp_path)
    with pytest.raises(TypeError, match="needs the input 'subject'"):
        promptlift.load_program(tmp_path / "program.yaml")("Hello")


def test_one_named_input_may_be_given_by_its_place(measure, python):
    run, sent = measure(MAILS, prompt_text="Sort {subject}", input="subject", expected="label")
    build = python(run)["build_request"]
    assert build("Hello") == build(input="Hello") == build(subject="Hello")
    assert build("Hello") in sent


def test_python_letters_the_options_of_a_question(measure, python):
    rows = [{"question": q, "choices": ["red", "blue"], "answer": "A"} for q in ("Rose?", "Sky?")]
    run, sent = measure(rows)
    build = python(run)["build_request"]
    assert same([build(question=row["question"], choices=row["choices"]) for row in rows], sent)


@given(
    st.dictionaries(
        st.sampled_from(["input", "a", "b c"]),
        st.text("a {\n:é") | st.integers() | st.sampled_from([*CHATS, [1, "x"], {"k": None}]),
        min_size=1,
    )
)
def test_exported_code_makes_the_same_values_as_a_run(inputs):
    ours = row_values(inputs, dict.fromkeys(inputs, "text"), [])
    assert ours == values_of(inputs)


def test_every_form_carries_params_and_tools(tmp_path, measure, python):
    run, sent = measure(tool_rows(), calls_weather, tools=TOOLS, **PARAMS)
    assert (sent[0]["tools"], sent[0]["top_p"], sent[0]["reasoning_effort"]) == (TOOLS, 0.5, "low")
    build = python(run)["build_request"]
    assert same([build(row["input"]) for row in tool_rows()], sent)
    for form in ("text", "messages"):
        exported = export_files(run, form)
        assert json.loads(exported.files["tools.json"]) == TOOLS
        assert 'top_p=0.5, reasoning_effort="low"' in exported.files[f"{form}.md"]
    promptlift.export_run(run, "dspy", tmp_path)
    _, again = measure(tool_rows(), calls_weather, program=tmp_path / "program.yaml")
    assert same(again, sent)


def test_a_rows_own_tools_are_an_argument(measure, python):
    rows = tool_rows(own_tools=True)
    run, sent = measure(rows, calls_weather)
    build = python(run)["build_request"]
    assert same([build(row["input"], tools=row["tools"]) for row in rows], sent)
    with pytest.raises(PromptliftError, match=r"its own tools.*--to python"):
        export_files(run, "messages")


@pytest.mark.parametrize("private", [False, True])
def test_tools_that_all_rows_had_are_exported_unless_private(measure, private):
    rows = [row | {"tools": TOOLS} for row in tool_rows()]
    run, _ = measure(rows, calls_weather, private=private, task="Help.")
    assert ("get_weather" in str(export_files(run, "python"))) != private


def test_python_takes_a_conversation(measure, python):
    run, sent = measure(chat_rows(), prompt_text="Be brief.")
    build = python(run)["build_request"]
    assert same(list(map(build, CHATS)), sent)
    with pytest.raises(TypeError, match="role"):
        build([{"from": "human", "value": "Hello"}])
    with pytest.raises(PromptliftError, match=r"a conversation or an image.*--to python"):
        export_files(run, "text")


def test_python_takes_an_image_and_never_reads_text_as_a_path(tmp_path, measure, python):
    rows = image_rows(tmp_path)
    run, sent = measure(write_rows(tmp_path, rows), input=["question", "photo"])
    build = python(run)["build_request"]
    built = [build(question=row["question"], photo=tmp_path / row["photo"]) for row in rows]
    assert same(built, sent)
    assert build(question=rows[0]["question"], photo=PNG + b"0") == built[0]
    assert str(build(question=str(tmp_path / "0.png"), photo=PNG)).count("base64") == 1
    with pytest.raises(PromptliftError, match=r"a conversation or an image.*--to python"):
        export_files(run, "messages")


def test_python_refuses_what_ollama_takes_in_its_own_form(serve, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", serve(lambda body: ollama_reply("yes")).host)
    run = promptlift.benchmark(chat_rows(), model="ollama/scripted", repeats=1)
    with pytest.raises(PromptliftError, match=r"form of its own.*--to dspy"):
        export_files(run, "python")


def test_promptfoo_holds_the_images_that_were_sent_though_the_files_are_gone(tmp_path, measure):
    run, sent = measure(write_rows(tmp_path, image_rows(tmp_path)), input=["question", "photo"])
    for path in tmp_path.glob("*.png"):
        path.unlink()
    tests = json.loads(export_files(run, "promptfoo").files["tests.json"])
    own = [json.loads(test["vars"]["row"])["messages"] for test in tests]
    assert same(own, [body["messages"][-1:] for body in sent])


@pytest.mark.parametrize("as_lm", [False, True])
def test_the_hooks_send_tools_and_params_and_grade_the_calls(tmp_path, serve, as_lm):
    server, out = serve(calls_weather), tmp_path / "out"
    model = {"model": lm_at(server)} if as_lm else on(server)
    run = promptlift.benchmark(tool_rows(), tools=TOOLS, param={"top_p": 0.5}, repeats=1, **model)
    files = promptlift.export_run(run, "promptfoo", out).files
    assert "secret-key" not in str(files)
    [provider] = yaml.safe_load(files["promptfooconfig.yaml"])["providers"]
    hooks, scores = runpy.run_path(out / "hooks.py"), {}
    measured = {body["messages"][-1]["content"]: body for body in server.requests}
    for test in json.loads(files["tests.json"]):
        text = json.loads(test["vars"]["row"])["example"]["input"]
        reply = hooks["call_api"](json.dumps(measured[text]["messages"]), provider, test)
        assert server.requests[-1] == measured[text]
        scores[text] = hooks["get_assert"](reply["output"], test)["score"]
    assert [scores[row["input"]] for row in tool_rows()] == [1, 0, 1, 1]
    assert len(server.requests) == 8


def test_python_names_the_server_of_a_dspy_lm(serve, python):
    server = serve(lambda body: "yes")
    run = promptlift.benchmark(MAILS, model=lm_at(server, top_p=0.5), repeats=1, **COLUMNS)
    wanted = {"model": "openai/scripted", "api_base": server.url, "top_p": 0.5}
    assert wanted.items() <= python(run)["SETTINGS"].items()


def test_promptfoo_refuses_an_lm_that_it_cannot_build_again(serve):
    lm = lm_at(serve(lambda body: "yes"), custom_llm_provider="openai")
    run = promptlift.benchmark(MAILS, model=lm, repeats=1, **COLUMNS)
    with pytest.raises(PromptliftError, match=r"route of its own.*--to dspy"):
        export_files(run, "promptfoo")
