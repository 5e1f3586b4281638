import asyncio
from functools import partial

import dspy
import pytest
from dspy.evaluate import SemanticF1, answer_exact_match
from dspy.utils import DummyLM

import promptlift
from promptlift import PromptliftError, load_dataset
from promptlift.grading import GRADERS

ROWS = [
    {"question": "Capital of Norway?", "answer": "Oslo", "tier": "gold"},
    {"question": "Capital of Peru?", "answer": "Lima", "tier": None},
]


def assess(metric, output, **trace):
    dataset = load_dataset(ROWS, metric=metric)
    return dataset.assess(dataset.examples[0], output, **trace)


def by_name(output, expected):
    return output == expected


def by_column(reply, answer, tier="none"):
    return reply.text == answer and tier == "gold"


def as_dspy(example, pred, trace=None):
    return (
        trace is None and list(example.inputs()) == ["question"] and pred.answer == example.answer
    )


def renamed(a, b):
    return a.answer == b.output


def exact_match(expected, output, trace=None):
    return expected.answer == output.answer


def as_gepa(gold, pred, trace, pred_name, pred_trace):
    return dspy.Prediction(score=float(gold.answer == pred.answer), feedback="Looked at it.")


async def waiting(example, pred, trace=None):
    await asyncio.sleep(0)
    return {"score": pred.answer == example.answer, "feedback": "Waited."}


@pytest.mark.parametrize(
    "metric",
    [
        *(by_name, by_column, as_dspy, renamed, exact_match, as_gepa, waiting, answer_exact_match),
        partial(answer_exact_match, frac=0.9),
        lambda *given: renamed(*given),
        lambda output, expected: promptlift.Score(output == expected),
    ],
)
def test_each_form_of_function_tells_right_from_wrong(metric):
    right, wrong = assess(metric, "Oslo"), assess(metric, "Bergen")
    assert (right.quality, wrong.quality, len(right.scores)) == (1, 0, 1)


def test_feedback_is_the_reason_also_under_a_running_loop():
    async def in_a_notebook():
        return assess(waiting, "Oslo").reason

    assert (asyncio.run(in_a_notebook()), assess(as_gepa, "x").reason) == (
        "Waited.",
        "Looked at it.",
    )


def test_a_prediction_holds_a_json_replys_keys_or_is_the_programs_own():
    assert assess(as_dspy, '{"label": "Oslo"}').quality == 1
    assert assess(lambda e, p: p.why == "so", '{"why": "so", "answer": "x"}').quality == 1
    assert assess(lambda e, p: p == [1], "", prediction=[1]).quality == 1


def test_a_dspy_module_as_metric_asks_the_model_that_is_passed():
    rows = [{"question": "Why?", "response": "Because."}]
    dataset = load_dataset(rows, metric=SemanticF1())
    lm = DummyLM([{"plan": "Compare.", "recall": 0.5, "precision": 0.5}])
    assert dataset.assess(dataset.examples[0], "So.", lm=lm).quality == 0.5
    assert assess(lambda output, lm: lm(output), "x", lm=len).quality == 1


def test_a_function_is_not_run_before_there_is_a_reply():
    calls = []

    def counting(output):
        calls.append(output)

    for options in ({"metric": counting}, {"grader": counting}):
        summary = load_dataset(ROWS * 5, **options).summary()
        assert (summary["headline"], summary["train"] + summary["held_out"]) == ("counting", 10)
    assert calls == []


def test_rows_need_no_gold_and_a_metric_leads_whatever_its_kind():
    dataset = load_dataset([{"text": "a"}, {"text": "b"}], metric=lambda output: 1)
    assert len(dataset.scored) == 2
    dataset = load_dataset(ROWS, metric="json_validity", grader="exact_match")
    assert dataset.assess(dataset.examples[0], "Oslo").quality == 0


def test_a_row_that_lacks_a_parameter_is_left_out():
    dataset = load_dataset(ROWS, metric=lambda output, tier: 1)
    assert [row.expected for row in dataset.scored] == ["Oslo"]


@pytest.mark.parametrize(
    "function",
    [lambda output, gold: 1, lambda output, gold=None: 1, lambda response, gold: 1],
)
def test_an_unknown_parameter_is_refused_on_loading(function):
    with pytest.raises(PromptliftError, match=r"`gold`, which no row fills.*`expected`"):
        load_dataset(ROWS, grader=[function, "json_validity"])


def test_none_never_hands_the_row_to_another_grader():
    dataset = load_dataset(ROWS, grader=[lambda output: None, "exact_match"])
    with pytest.raises(PromptliftError, match="returned None on the row at line 1"):
        dataset.assess(dataset.examples[0], "Oslo")


@pytest.mark.parametrize("private", [False, True])
def test_an_exception_is_shown_with_its_line_and_row(private):
    def broken(output, expected):
        return int(output + expected)

    dataset = load_dataset(ROWS, metric=broken, private=private)
    with pytest.raises(
        PromptliftError, match=r"ValueError.*test_user_graders.py.*on the row at line 2"
    ) as e:
        dataset.assess(dataset.examples[1], "Cusco")
    assert ("Cusco" in str(e.value), "Lima" in str(e.value)) == (not private, not private)
    assert (e.value.__cause__ is None) == private


def test_a_stop_passes_through():
    class Stop(BaseException):
        pass

    async def stopping(output):
        raise Stop

    with pytest.raises(Stop):
        assess(stopping, "x")


def test_a_marked_function_is_found_by_name_and_a_runs_file_stays_its_own(tmp_path):
    @promptlift.grader
    def is_short(output):
        return len(output) < 5

    assert load_dataset(ROWS, grader="is_short").headline == "is_short"
    path = tmp_path / "mine.py"
    path.write_text("import promptlift\n@promptlift.grader\ndef of_one_run(output): return 1")
    before = load_dataset(ROWS, grader=path)
    with pytest.raises(PromptliftError, match="Unknown grader"):
        load_dataset(ROWS, grader="of_one_run")
    assert {"is_short", "of_one_run"}.isdisjoint(GRADERS)
    assert load_dataset(ROWS[:1], grader=path).grading_hash == before.grading_hash
    path.write_text("def of_one_run(output): return 0")
    assert load_dataset(ROWS, grader=f"{path}:of_one_run").grading_hash != before.grading_hash


def test_a_label_metric_names_a_label_of_the_task():
    rows = [{"text": f"row {n}", "label": ["Fraud", "ok", "fraud"][n % 3]} for n in range(12)]
    dataset = load_dataset(rows, metric="recall:FRAUD")
    assert (dataset.task.metric, dataset.headline) == ("recall:Fraud", "label_accuracy")
    third = dataset.examples[2]
    assert dataset.label_of(third) == dataset.assess(third, "fraud.").answer == "Fraud"
    with pytest.raises(PromptliftError, match=r"names no label.*Fraud, ok"):
        load_dataset(rows, metric="precision:spam")


def test_a_column_may_have_any_name_and_gold_that_is_not_read_shapes_no_instruction():
    rows = [
        {"text": f"row {n}", "label": "ab"[n % 2], "headline": "x", "row": n} for n in range(10)
    ]
    assert (
        load_dataset(rows, input="text", metric=lambda output: 1, task="Reply.").task.instruction
        == "Reply."
    )
    dataset = load_dataset(
        rows, input="text", metric=lambda output, headline, row: output == headline * row
    )
    assert dataset.assess(dataset.examples[2], "xx").quality == 1


def test_a_metrics_version_follows_what_it_uses_and_not_the_program_beside_it(tmp_path):
    def version(limit, program):
        path = tmp_path / "both.py"
        path.write_text(
            f"LIMIT = {limit}\ndef fits(text): return len(text) < LIMIT\n"
            f"def metric(example, pred): return fits(pred.output)\ndef app(): return {program}\n"
        )
        return load_dataset(ROWS, metric=f"{path}:metric").grading_hash

    assert version(5, 1) == version(5, 22) != version(666, 1)
    partials = [partial(answer_exact_match, frac=frac) for frac in (0.5, 0.9)]
    assert len({load_dataset(ROWS, metric=each).grading_hash for each in partials}) == 2
