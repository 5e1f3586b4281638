"""What is sent is exactly the Program's messages."""

import json

import dspy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import on, parity_file, teachable, write_rows

import promptlift
from promptlift.programs import Program, Stage
from promptlift.programs.render import build_messages

AWKWARD = [
    "css {#top",
    "{{expected}}",
    "{{env.HOME}}",
    "file://x",
    "[bold]x[/]",
    "<script>",
    "=1+1",
    "{input}",
]


def turns(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


def sent(tmp_path, serve, prompt, **row):
    server = serve(lambda body: "x")
    rows = write_rows(tmp_path, [{"input": "Hello", "expected": "x", **row}])
    (tmp_path / "prompt.txt").write_text(prompt)
    promptlift.benchmark(rows, prompt=tmp_path / "prompt.txt", repeats=1, **on(server))
    return server.requests[0]


def test_the_baseline_is_the_instruction_the_input_and_the_schema(tmp_path, serve):
    server = serve(teachable)
    promptlift.benchmark(parity_file(tmp_path), task="  Even\tor odd?\n", repeats=1, **on(server))
    body = next(body for body in server.requests if "#7#" in str(body))
    assert body["messages"] == turns(("system", "  Even\tor odd?\n"), ("user", "ticket #7#"))
    assert body["temperature"] == 0
    schema = body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["label"]["enum"] == ["even", "odd"]


@pytest.mark.parametrize(
    ("prompt", "messages"),
    [
        ('Reply {"a": 1}\n', [("system", 'Reply {"a": 1}\n'), ("user", "Hello")]),
        ("In {{ tongue }}: {input} {other}", [("user", "In Welsh: Hello {other}")]),
        ("Write {tongue}.", [("system", "Write Welsh."), ("user", "Hello")]),
        (
            json.dumps(turns(("system", "Be brief."), ("user", "Q: {{input}}"))),
            [("system", "Be brief."), ("user", "Q: Hello")],
        ),
    ],
)
def test_a_users_prompt_is_sent_as_written_with_no_schema(tmp_path, serve, prompt, messages):
    body = sent(tmp_path, serve, prompt, variables={"tongue": "Welsh"})
    assert body["messages"] == turns(*messages)
    assert "response_format" not in body


def test_placeholders_that_cannot_be_filled_are_refused(tmp_path, serve):
    with pytest.raises(promptlift.PromptliftError, match=r"\{review\}.*\{input\}, \{tongue\}"):
        sent(tmp_path, serve, "Rate {review}", variables={"tongue": "Welsh"})


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_inputs_reach_the_model_unchanged(tmp_path, serve, text):
    assert sent(tmp_path, serve, "<{input}>", input=text)["messages"] == turns(
        ("user", f"<{text}>")
    )


@given(st.text(), st.text())
def test_a_program_survives_its_file(tmp_path_factory, instruction, reply):
    demos = [{"values": {"input": reply}, "reply": reply}]
    program = Program(stages={"answer": Stage(instruction=instruction, demos=demos)})
    path = tmp_path_factory.getbasetemp() / "program.yaml"
    path.write_text(program.to_yaml(), encoding="utf-8")
    assert Program.load(path) == program


@given(st.text())
def test_a_large_pool_of_demos_is_read_back_as_it_was_written(tmp_path_factory, text):
    demos = [{"values": {"input": each}, "reply": "09"} for each in (text, "long 😀\n" * 8000)]
    program = Program(stages={"answer": Stage(demos=demos, retrieve=1)})
    path = tmp_path_factory.getbasetemp() / "pool.yaml"
    path.write_text(program.to_yaml(), encoding="utf-8")
    assert Program.load(path) == program


def test_a_loaded_program_sends_through_dspy_what_was_measured(tmp_path, serve):
    server = serve(teachable)
    run = promptlift.optimize(parity_file(tmp_path), algo="bootstrap", repeats=1, **on(server))
    measured = next(body for body in reversed(server.requests) if "#61#" in str(body))
    module = promptlift.load_program(run.program_path(run.arm()))
    lm = dspy.LM("hosted_vllm/scripted", api_base=server.url, api_key="none", cache=False)
    with dspy.context(lm=lm):
        assert json.loads(module(input="ticket #61#").output) == {"label": "odd"}
    assert isinstance(module, dspy.Module)
    for key in ("messages", "response_format", "temperature", "max_tokens"):
        assert server.requests[-1][key] == measured[key]


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["reset my password", "parcel is late", "refund the fee"], "My PARCEL never came"),
        (["パスワードを忘れた", "荷物が届かない", "返金してください"], "荷物はどこですか"),
    ],
)
def test_retrieval_puts_the_nearest_last_and_skips_the_rows_own_group(texts, query):
    pool = [{"values": {"input": text}, "reply": "x", "group": text} for text in texts]
    stage = vars(Stage(demos=pool, retrieve=2))
    assert build_messages(stage, {"input": query})[-3]["content"] == texts[1]
    assert texts[1] not in str(build_messages(stage, {"input": query}, group=texts[1]))


def test_a_program_file_with_a_bad_schema_names_it(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("stages: {answer: {}}\nanswer_schema: {type: object, properties: 3}")
    with pytest.raises(promptlift.PromptliftError, match=r"mine.yaml: .*schema"):
        promptlift.load_program(path)
