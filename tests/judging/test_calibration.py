import pytest
from judges import fair, number_in, part, questions, ruling, script
from toy import cli, flags, on, write_rows

import promptlift
from promptlift import PromptliftError


@pytest.fixture
def verdicts(tmp_path):
    """Three replies to each question: a right one, a short wrong one and a long wrong one."""
    replies = {"It is fact {}.": "Yes", "No idea, {}.": "No", "There is much to say of {}.": "No"}
    rows = (
        {
            "question": f"Question #{number}#",
            "answers": [f"fact {number}"],
            "reply": reply.format(number),
            "acceptable": verdict,
        }
        for number in range(40)
        for reply, verdict in replies.items()
    )
    return write_rows(tmp_path, rows, "judged.jsonl")


def teachable(body):
    """Passes any long reply, until it is shown demos."""
    reply = part(body, "reply")
    if reply is None:
        return "Be strict."
    return ruling("fact" in reply or ("much" in reply and len(body["messages"]) == 2))


def test_a_judge_is_measured_against_people(verdicts, serve):
    done = cli("judge", "--verdicts", verdicts, *flags(serve(teachable)), "--json")
    found = done.json["agreement"]["baseline"]
    figures = [
        found[name]["value"] for name in ("agreement", "kappa", "false_passes", "false_fails")
    ]
    assert figures == pytest.approx([2 / 3, 0.4, 0.5, 0])
    assert found["length_bias"]["low"] > 0 and done.json["run"]["groups"] == 40
    assert "Favours long replies" in done.err


def test_a_tuned_judge_is_scored_on_other_questions_saved_and_used(tmp_path, verdicts, serve):
    server, saved = serve(teachable), tmp_path / "judge.yaml"
    options = {"base_url": server.url, "judge_model": "strict", "budget": 80}
    check = promptlift.check_judge(verdicts, tune=True, save=saved, **options)
    assert (check.run.winner, check.agreement["race"].agreement.value) == ("race", 1)
    demos = {number_in(each["input"]) for each in check.judge.program.demo_values}
    scored = {number_in(part(body, "input")) for body in server.requests[-check.run.n :]}
    assert demos and not demos & scored
    assert set(check.run.to_pandas()["arm"]) == {"baseline", "race"}

    server.script = script(lambda *_: "There is much to say.", teachable)
    run = promptlift.benchmark(questions(tmp_path), judge=saved, repeats=1, **on(server))
    assert (run.arm().quality.value, run.judge.model.name) == (0, "strict")
    assert "agreed with people on 100%" in run.notes[0]
    with pytest.raises(PromptliftError, match="already exists"):
        promptlift.check_judge(verdicts, save=saved, **options)


def test_the_judge_that_is_measured_is_the_one_that_runs(tmp_path, serve):
    server, sheet = serve(script()), tmp_path / "verdicts.csv"
    run = promptlift.benchmark(questions(tmp_path), judge="correct", repeats=1, **on(server))
    cases = promptlift.sample_replies(run)
    promptlift.add_verdicts(run, {case.id: "fact" in case.reply for case in cases})
    promptlift.sample_replies(run, sheet)
    check = promptlift.check_judge(sheet, **on(server))
    assert (check.run.calls, check.agreement["baseline"].kappa.value) == (0, 1)


def test_no_verdict_is_a_disagreement(verdicts, serve):
    server = serve(lambda body: "Hm." if "idea" in part(body, "reply") else fair(body))
    check = promptlift.check_judge(verdicts, **on(server))
    assert check.agreement["baseline"].false_passes.value == 0.5
    assert "no verdict on 40 replies" in check.notes[0]


def test_a_runs_groups_reach_the_judges_split_and_it_stays_the_latest(tmp_path, serve):
    rows = [{"input": f"#{n}#", "expected": f"fact {n}", "group": n // 4} for n in range(12)]
    server, sheet = serve(script()), tmp_path / "verdicts.csv"
    run = promptlift.benchmark(rows, judge="correct", repeats=1, **on(server))
    promptlift.add_verdicts(run, {case.id: True for case in promptlift.sample_replies(run)})
    promptlift.sample_replies(run, sheet)
    assert promptlift.check_judge(sheet, **on(server)).run.groups == 3
    assert promptlift.load_run("latest").run_id == run.run_id
