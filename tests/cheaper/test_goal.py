"""The verdict `no worse`, stepping down, rows with no gold, and money and time."""

import json
import math

import dspy
import pytest
from shipping import asked, billed, cheaper, handbook, model, needing, rule, sent, tickets
from toy import cli, flags, on, parity, write_rows

import promptlift
from promptlift import PromptliftError

PROMPTS = [handbook(10), rule(3), rule(4)]


def compare(server, rows=None, prompts=PROMPTS, **options):
    options = {"repeats": 1, "prompt_text": prompts} | on(server) | options
    return promptlift.compare(rows or tickets(held_out=120), **options)


def test_the_cheapest_arm_that_is_no_worse_wins(serve):
    run = compare(serve(needing(3)), prompts=[*PROMPTS, handbook(5)], goal="cheaper")
    assert [arm.verdict for arm in run.results] == [None, "no worse", "worse", "no worse"]
    assert run.arm() == run.results[1]
    assert "no worse than the baseline, at 11% of the tokens" in run.conclusion


def test_under_the_default_goal_it_is_pointed_out(serve):
    run = compare(serve(needing(3)), prompts=[*PROMPTS[:2], handbook(11)])
    assert [arm.verdict for arm in run.results] == [None, "no worse", "within noise"]
    assert run.winner == "baseline"
    assert f"{run.results[1].name} is no worse, at 11% of the tokens" in run.conclusion


def test_too_few_rows_show_nothing_and_the_dry_run_says_so(serve, tmp_path):
    server, rows = serve(needing(3)), tickets(held_out=30)
    run = compare(server, rows, PROMPTS[:2], goal="cheaper")
    assert (run.winner, run.results[1].verdict) == ("baseline", "within noise")
    assert "cannot rule out a loss of 0.10" in run.conclusion
    assert (
        compare(server, rows, PROMPTS[:2], goal="cheaper", margin=0.15).arm().verdict == "no worse"
    )
    arguments = ["optimize", "--dataset", write_rows(tmp_path, rows), "--goal", "cheaper"]
    done = cli(*arguments, "--dry-run", "--json", *flags(server))
    assert (done.json["n"], done.json["fewest_rows"], done.json["rows_needed"]) == (30, 73, 669)
    assert "669" in done.err


def test_a_cut_that_holds_only_on_train_rows_does_not_win(serve):
    server = serve(model(lambda text, number, _: number < 60 or "Rule 3:" in text))
    run = cheaper(server, prompt_text=handbook(10))
    assert (run.winner, run.arm("cheaper").verdict) == ("baseline", "worse")


def three_models(text, _, body):
    return {"large": True, "middle": len(body["messages"]) > 2, "tiny": False}[body["model"]]


def test_it_steps_down_to_the_cheapest_model_that_can_be_taught(serve):
    models, prices = ["large", "middle", "tiny"], ["10,40", "0.1,0.4", "0.01,0.04"]
    server, rows = serve(model(three_models)), tickets(held_out=120)
    run = cheaper(server, rows, prompt_text="Even or odd?", model=models, price=prices)
    assert [(arm.model.name, arm.verdict) for arm in run.results] == [
        ("large", None),
        ("large", "no worse"),
        ("middle", "no worse"),
        ("tiny", "worse"),
    ]
    assert run.winner == "cheaper@middle"
    assert run.arm().program.demo_values


def test_a_search_that_changed_nothing_does_not_widen_the_others_intervals(serve):
    server, rows = serve(model(lambda _, number, __: number % 5)), tickets(held_out=120)
    options = {"model": ["large", "small"], "price": ["10,40", "1,4"], "goal": "cheaper"}
    searched = cheaper(server, rows, prompt_text="{input}", **options)
    compared = compare(server, rows, ["{input}"], **options)
    assert [len(run.results) for run in (searched, compared)] == [3, 2]
    assert searched.results[-1].gain == compared.results[-1].gain


def test_several_models_need_the_goal(serve):
    with pytest.raises(PromptliftError, match="--goal cheaper"):
        cheaper(serve(needing()), model=["a", "b"], goal="quality")


def test_with_no_gold_the_shipped_replies_are_the_reference(serve, tmp_path):
    server, file = serve(needing(3)), tmp_path / "traffic.csv"
    lines = (f"{row['input']},{row['split']},day {n}" for n, row in enumerate(tickets()))
    file.write_text("\n".join(["text,split,received", *lines]))
    (prompt := tmp_path / "prompt.txt").write_text(handbook(10))
    arguments = ["optimize", "--dataset", file, "--prompt", prompt, "--goal", "cheaper"]
    arguments += ["--repeats", 1, *flags(server)]
    plan = cli(*arguments, "--dry-run", "--json").json
    assert not server.requests
    shown, run = cli(*arguments).out, promptlift.load_run()
    assert len(server.requests) <= plan["calls"]
    assert run.arm().program.instructions["answer"] == rule(3).strip()
    assert (run.dataset.labelled_by, run.dataset.headline) == ("scripted", "label_accuracy")
    assert "agreement" in run.conclusion
    assert "model-labelled" in shown
    assert "Agreement [95%]" in shown
    assert "Quality" not in shown
    assert not promptlift.leaderboard()
    assert "a check needs gold" in cli("check", "--against", "latest").err


def test_the_baseline_need_not_agree_with_itself(serve):
    calls = {}

    def fickle(body):
        calls[sent(body)] = calls.get(sent(body), 0) + 1
        return billed(body, parity(asked(body) + (asked(body) % 10 == 0) * calls[sent(body)]))

    run = compare(serve(fickle), tickets(labelled=False), PROMPTS[:2], goal="cheaper")
    assert run.results[0].quality.value == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("long", "short", "options"),
    [
        ("I looked at it, and the label is: {label}", "{label}", {"labels": "even,odd"}),
        ("1 and 2 make 3, so the answer is {n}.", "{n}", {"grader": "numeric_close"}),
        ('```json\n{{"id": {n}, "kind": "a"}}\n```', '{{"kind": "a", "id": {n}}}', {}),
    ],
)
def test_agreement_is_on_the_answer_and_not_its_wording(serve, long, short, options):
    def script(body):
        form = long if "Rule 9:" in sent(body) else short
        number = asked(body) if "Rule 3:" in sent(body) else 0
        return billed(body, form.format(n=number, label=parity(number)))

    rows = tickets(held_out=120, labelled=False)
    run = compare(serve(script), rows, goal="cheaper", **options)
    assert [arm.verdict for arm in run.results] == [None, "no worse", "worse"]


def test_a_judge_can_compare_the_replies(serve):
    def script(body):
        if body["model"] == "judge":
            return json.dumps(
                {"explanation": "", "verdict": "fail" if "Dunno" in sent(body) else "pass"}
            )
        return billed(
            body, f"It is {len(sent(body))} long." if "Rule 3:" in sent(body) else "Dunno"
        )

    rows = tickets(held_out=120, labelled=False)
    run = compare(serve(script), rows, goal="cheaper", judge="correct", judge_model="judge")
    assert [arm.verdict for arm in run.results] == [None, "no worse", "worse"]


def test_money_time_and_payback(serve):
    run = cheaper(serve(needing(3)), prompt_text=handbook(10), price="2,2")
    baseline, found = json.loads(run.model_dump_json())["results"]
    for arm in (baseline, found):
        assert arm["cost_per_1000"] == pytest.approx(arm["tokens_per_example"] * 2 / 1000)
        assert 0 < arm["latency"]["p50"] <= arm["latency"]["p95"]
    saved = baseline["tokens_per_example"] - found["tokens_per_example"]
    assert found["payback"] == math.ceil(found["search"]["tokens"] / saved)
    assert baseline["payback"] is None


def test_a_shared_prefix_is_priced_as_cached_but_a_repeated_row_is_not(serve):
    seen = set()

    def script(body):
        reply = billed(body, "even")
        cached = 1000 if asked(body) in seen else 800
        seen.add(asked(body))
        reply.body["usage"] = {"prompt_tokens": 1000, "completion_tokens": 10}
        reply.body["usage"]["prompt_tokens_details"] = {"cached_tokens": cached}
        return reply

    options = {"price": "2,10,0.5", "concurrency": 1} | on(serve(script))
    run = promptlift.benchmark(tickets(5, 5), prompt_text="Which?", **options)
    assert run.arm().cost_per_1000 == pytest.approx((200 * 2 + 800 * 0.5 + 10 * 10) / 1000)


def test_a_module_needs_no_gold_either(serve):
    module = dspy.Predict(dspy.Signature("input -> kind, note", handbook(12)))

    def script(body):
        kind = parity(asked(body) if "Rule 4:" in sent(body) else 0)
        return billed(body, f"<kind>{kind}</kind><note>seen</note>")

    with dspy.context(adapter=dspy.XMLAdapter()):
        run = cheaper(serve(script), tickets(30, 80, labelled=False), program=module)
    assert run.program().signature.instructions == rule(4).strip()
