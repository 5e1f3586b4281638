"""ReAct, and its tools."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import in_turn
from staged import play, schema_of, step
from toy import cli, flags, on, parity_file

import promptlift
from promptlift import PromptliftError
from promptlift.programs import from_technique
from promptlift.programs.tools import BUILT_IN, call_tool

OWN_TOOLS = '''
import promptlift

@promptlift.tool
def stock(item: str, boxes: int) -> int:
    """Counts an item in the store."""
    return {"pens": 21}[item] * boxes
'''


@pytest.fixture
def tools_file(tmp_path):
    (tmp_path / "own.py").write_text(OWN_TOOLS)
    return tmp_path / "own.py"


@pytest.fixture
def react(serve, tmp_path):
    return lambda *replies, **options: play(serve, tmp_path, "react", in_turn(*replies), **options)


def calculate(expression):
    return call_tool("calculator", {"expression": expression}, BUILT_IN)


@pytest.mark.parametrize(
    "asked",
    [
        step("calculator", expression="12 + 30"),
        '{"thought": "Add.", "tool": "calculator", "arguments": "12 + 30"}',
        "Thought: Add.\nAction: calculator[12 + 30]\nObservation: 99",
        'Action: calculator("12 + 30")',
    ],
)
def test_code_runs_the_tool_and_the_next_turn_sees_the_result(react, asked):
    played = react(asked, step("finish"), "42")
    assert played.stages == ["act", "act", "answer"]
    assert "Result: 42" in played.seen("act")[1]
    assert "Result: 42" in played.seen("answer")[0]
    assert "99" not in played.seen("answer")[0]
    call = {"name": "calculator", "arguments": {"expression": "12 + 30"}, "result": 42}
    assert played.outcome.trace == {"tool_calls": [call]}


def test_calling_no_tool_leaves_an_empty_trace(react):
    assert react(step("finish"), "42").outcome.trace == {"tool_calls": []}


def test_the_loop_ends_at_its_cap_or_on_a_repeated_call(react):
    sums = [step("calculator", expression=f"{n} + 1") for n in range(9)]
    assert react(*sums).stages == ["act"] * 4 + ["answer"]
    assert len(react(sums[0]).outcome.trace["tool_calls"]) == 1


def test_a_users_tool_is_described_checked_and_run(react, tools_file):
    replies = [step("stock", item="ink", boxes=1), step("stock", item="pens", boxes="many")]
    played = react(*replies, step("stock", item="pens", boxes="2"), "42", tools=tools_file)
    assert "stock(item, boxes): Counts an item in the store." in played.seen("act")[0]
    assert '"boxes"' in json.dumps(schema_of(played.bodies[0]))
    raised, mistyped, right = played.outcome.trace["tool_calls"]
    assert raised["error"] == "KeyError: 'ink'"
    assert "boxes" in mistyped["error"]
    assert right["result"] == 42


def test_the_task_narrows_the_tools_and_no_other_runs(serve, tools_file):
    server = serve(lambda body: step("stock", item="pens", boxes=2))
    options = {"technique": "react", "tools": tools_file, "limit": 1, "repeats": 1, **on(server)}
    arm = promptlift.benchmark("agents", **options).results[0]
    assert arm.program.tools == ["calculator", "word_count"]
    assert "no such tool" in server.requests[-1]["messages"][-1]["content"]


def test_a_saved_program_needs_its_tools(serve, tmp_path, tools_file):
    server, rows, saved = serve(lambda body: "{}"), parity_file(tmp_path), tmp_path / "saved.yaml"
    program = from_technique("react", promptlift.load_dataset(rows))
    saved.write_text(program.changed(tools=["stock"]).to_yaml())
    command = ["benchmark", "--dataset", rows, "--program", saved, "--limit", 1, *flags(server)]
    refused = cli(*command)
    assert (refused.code, server.requests) == (2, [])
    assert "'stock'" in refused.err
    assert "--tools" in refused.err
    with pytest.raises(PromptliftError, match="'stock'"):
        promptlift.load_program(saved)
    assert cli(*command, "--tools", tools_file).code == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "has no tool"),
        ("1 / 0", "ZeroDivisionError"),
        (OWN_TOOLS.replace("stock", "calculator"), "built-in"),
        (OWN_TOOLS.replace("def ", "async def "), "async"),
        (OWN_TOOLS.replace("item: str", "item: memoryview"), "types that JSON has"),
    ],
)
def test_a_bad_tools_file_is_refused(react, tools_file, source, message):
    tools_file.write_text(source)
    with pytest.raises(PromptliftError, match=message):
        react("42", tools=tools_file)


def test_calls_written_another_way_match_the_expected_ones():
    rows = [
        row for row in promptlift.load_dataset("agents") if row.grader_options["expected_calls"]
    ]
    assert rows
    for row in rows:
        expected = row.grader_options["expected_calls"]
        for change, value in (("* 3 / 3.0", 1), ("+ 1", 0)):
            made = [
                calculate(f"({call['arguments']['expression']}) {change}")
                if call["name"] == "calculator"
                else call_tool(
                    "word_count", call["arguments"]["text"] + " x" * (1 - value), BUILT_IN
                )
                for call in expected
            ]
            options = {"expected_calls": expected, "tool_calls": made}
            assert promptlift.grade("tool_choice", "1", 1, **options).value == value


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", 0.3),
        ("2 * 3^2", 18),
        (" −6 × 7 ÷ 2", -21),
        ("round(2.675, 2)", 2.68),
        ("sqrt(16) + max(1, 2) + 7 // 2 + 7 % 2", 10),
        ("99999999999 * 99999999999", 9999999999800000000001),
        ("1000 * 1.004 ** 360", pytest.approx(4208.59, abs=0.01)),
    ],
)
def test_the_calculator_works_sums_out(expression, result):
    assert calculate(expression)["result"] == result


@pytest.mark.parametrize(
    "expression",
    ["9**9**9", "1e999", "1/0", "(-8)**0.5", "1,200 + 1", "len('a')", "'a' * 9", "", "1+" * 400],
)
def test_the_calculator_refuses_all_else(expression):
    assert "result" not in calculate(expression)


@given(st.integers(-(10**9), 10**9), st.integers(1, 10**6), st.integers(-999, 999))
def test_the_calculator_is_exact(a, b, c):
    assert calculate(f"{a} / {b} - {c}")["result"] == float(Fraction(a, b) - c)
