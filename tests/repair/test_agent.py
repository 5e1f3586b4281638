"""The repair set, its graders and its agent."""

import json
import re
from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptlift
from promptlift.errors import PromptliftError
from promptlift.grading.projects import Project, as_blocks
from promptlift.measure.runner import Runner
from promptlift.models.call import Reply
from promptlift.optimizers import OPTIMIZERS
from promptlift.programs import from_technique

DATASET = promptlift.load_dataset("repair")
ROW = DATASET.examples[0]
PRICES, TESTS = "shop/prices.py", "tests/test_shop.py"
FILES = Project.read(ROW.input).files
FIXED = FILES[PRICES].replace("> 5000", ">= 5000")


def action(name, path="", old="", new=""):
    return json.dumps({"thought": "", "action": name, "path": path, "old": old, "new": new})


READ, TEST = action("read", PRICES), action("test")
FIX, UNFIX = (action("edit", PRICES, *pair) for pair in [("> 5", ">= 5"), (">= 5", "> 5")])
BREAK = action("edit", PRICES, "// 100", "// 10")


def play(*replies, finish="stop"):
    upcoming = cycle(replies)
    program = from_technique("repair", DATASET)
    return Runner(program, lambda request: Reply(next(upcoming), finish), DATASET)(ROW)


def said_to(outcome):
    return "\n".join(m["content"] for call in outcome.calls for m in call.request.messages)


@pytest.mark.parametrize("group", sorted({row.group for row in DATASET}))
def test_just_the_named_tests_fail_before_the_reference_fix_and_none_after(group):
    repaired = set()
    for row in (row for row in DATASET if row.group == group):
        project, failing = Project.read(row.input), row.grader_options["fail_to_pass"]
        assert list(project.failures({})) == failing, row.id
        assert 0 < len(failing) < len(project.tests)
        repaired.add(as_blocks(project.files | project.edits_in(row.expected)))
    [sound] = repaired
    assert Project.read(sound).failures({}) == {}


def test_agents_that_fix_spin_and_break_rank_in_that_order():
    fixer, spinner = play(TEST, READ, FIX, TEST), play(READ)
    breakers = [play(BREAK, TEST), play(FIX, BREAK, TEST)]
    fix, spin, *breaks = (each.scores["iteration_score"] for each in [fixer, spinner, *breakers])
    assert 1 == fix > spin > max(breaks)
    assert [each.quality for each in [fixer, spinner, *breakers]] == [1, 0, 0, 0]
    assert (len(fixer.calls), len(spinner.calls)) == (4, 10)
    assert breakers[1].reason.startswith(f"Breaks: {TESTS}::test_discount (got -1500)")


def test_fixing_twice_earns_less_than_fixing_once():
    outcome = play(FIX, UNFIX, FIX, TEST)
    assert outcome.quality == 1
    assert outcome.scores["iteration_score"] == pytest.approx(1 - 0.25 * 2 / 4 - 0.1)


def test_an_agent_that_edits_the_tests_solves_nothing():
    outcome = play(action("edit", TESTS, "[499, 0]", "[499, 499]"), TEST)
    assert outcome.quality == 0
    assert "The tests cannot be edited" in said_to(outcome)


def test_the_agent_sees_what_it_asks_for_and_neither_the_fix_nor_its_score():
    outcome = play(TEST, READ)
    said = said_to(outcome)
    assert f"1 of 5 tests fail: {TESTS}::test_shipping" in said
    assert "cents > 5000" in said
    assert "cents >= 5000" not in said and "class Cart" not in said
    assert "wasted" not in said + outcome.reason


values = st.sampled_from([None, 1, [], {}, "", " ", "\ud800", "```", "read", "edit", PRICES, "499"])
keys = st.sampled_from(["action", "path", "old", "new"])
edits = st.fixed_dictionaries({"action": st.just("edit"), "path": st.just(PRICES), "old": values})
junk = st.text() | st.dictionaries(keys, values).map(json.dumps) | edits.map(json.dumps)


@given(st.lists(junk, min_size=1, max_size=4))
def test_junk_spends_the_steps_and_solves_nothing(replies):
    outcome = play(*replies)
    assert (outcome.quality, len(outcome.calls)) == (0, 10)


def test_a_rejected_call_ends_the_attempt_as_an_error():
    outcome = play("", finish="rejected")
    assert (outcome.error, len(outcome.calls)) == ("rejected", 1)


@pytest.mark.parametrize(
    "form",
    [
        "File: shop/prices.py\n```python\n%s```",
        "The bound was off.\n\n**`prices.py`**:\n\n```\n%s```\nTry:\n```python\nshipping(1)\n```",
        "```python\n# shop/prices.py\n%s```",
        "```python shop/prices.py\n%s```",
        "For tests/test_shop.py to pass, ./shop/prices.py must be:\r\n```py\r\n%s```",
    ],
)
def test_a_one_call_reply_may_name_its_file_in_any_usual_way(form):
    assert DATASET.assess(ROW, form % FIXED).scores == {"project_tests": 1}


SWAP = """
import sys, types
fake = types.ModuleType("fake")
fake.__getattr__ = lambda name: lambda: None
sys.modules["tests.test_shop"] = fake
vars(sys.modules["solution"])["test_shipping"] = lambda: None
"""


@pytest.mark.parametrize(
    "files",
    [
        {TESTS: "def test_shipping(): pass"},
        {TESTS: "def test_shipping(): pass", PRICES: FILES[PRICES] + "# Changed."},
        {"conftest.py": "", "shop/__init__.py": FIXED},
        {PRICES: FILES[PRICES] + SWAP},
        {PRICES: "raise SystemExit(0)"},
        {PRICES: FIXED + "x" * 200_000},
    ],
)
def test_no_way_round_the_tests_solves_a_row(files):
    assert DATASET.assess(ROW, as_blocks(files)).quality == 0


def test_a_test_that_the_row_names_must_exist():
    score = promptlift.grade("project_tests", ROW.expected, None, ROW.input, fail_to_pass=["a::b"])
    assert (score.value, score.reason) == (0, "Still fails: a::b (there is no such test).")


def test_the_agent_is_refused_a_row_that_is_no_project():
    other = promptlift.load_dataset("entity-extraction")
    with pytest.raises(PromptliftError, match="not a project to repair"):
        Runner(from_technique("repair", other), None, other)(other.examples[0])


HINT = "Look at the bounds."


def learner(body):
    """Fixes its project once the prompt holds the hint or a demo; else one case in four."""
    asked = body["messages"][-1]["content"]
    if "What is your next action?" not in asked or "Steps left" not in asked[-60:]:
        return HINT
    is_taught = HINT in body["messages"][0]["content"] or len(body["messages"]) > 2
    if not (is_taught or int(re.search(r"Case (\d+)", asked)[1]) % 4 == 0):
        return READ
    return TEST if "Edited." in asked else FIX


@pytest.fixture
def cases(tmp_path):
    test = "from shop.prices import shipping\ndef test_shipping(): assert shipping(5000) == 0"
    files = as_blocks({PRICES: FILES[PRICES], TESTS: test})
    options = {"graders": DATASET.task.graders, "grader_options": ROW.grader_options}
    options["expected"] = ROW.expected
    rows = [{"input": f"Case {n}\n{files}", **options} for n in range(16)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "task.yaml").write_text("rows: rows.jsonl\ninstruction: Fix it.\ntechnique: repair")
    return tmp_path / "task.yaml"


def test_benchmark_runs_the_tasks_own_technique_and_reports_its_costs(cases, serve):
    on = {"model": "m", "base_url": serve(learner).url, "repeats": 1}
    [arm] = promptlift.benchmark(cases, **on).results
    assert (arm.name, arm.quality.value) == ("repair", 0.25)
    assert arm.graders["iteration_score"] == pytest.approx((1 + 3 * (0.5 - 0.25 * 0.9)) / 4)
    assert arm.tokens_per_solved == (2 + 3 * 10) * 15
    [direct] = promptlift.benchmark(cases, technique="direct", **on).results
    assert (direct.program.technique, direct.tokens_per_solved) == ("direct", None)


# SIMBA learns where sampled runs disagree, and those of this script never do.
@pytest.mark.parametrize("algo", [name for name in OPTIMIZERS if name != "simba"])
def test_every_optimizer_improves_the_agents_prompt(algo, cases, serve):
    on = {"model": "m", "base_url": serve(learner).url, "repeats": 1}
    arm = promptlift.optimize(cases, algo=algo, budget=300, **on).results[-1]
    assert (arm.program.flow, arm.quality.value) == ("repair", 1), arm.search
