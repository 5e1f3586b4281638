"""The rules of measurement, on a scripted model whose scores are known."""

import itertools
import json
from importlib.metadata import version

import pytest
from scripted import completion, error
from toy import label, on, parity, parity_file, teachable, ticket, write_rows

import promptlift


def test_a_known_score_comes_out_exactly(tmp_path, serve):
    server = serve(lambda body: label(parity(ticket(body)) if ticket(body) < 90 else "even"))
    run = promptlift.benchmark(parity_file(tmp_path), price="2,10", **on(server))
    (arm,) = run.results
    assert (run.n, arm.quality.value, arm.pass_all) == (120, 105 / 120, 105 / 120)
    assert (arm.reliability, arm.stability, arm.errors, arm.gain) == (1, 1, 0, None)
    assert arm.labels.recall == {"even": 1, "odd": 0.75}
    assert arm.labels.macro_f1 == pytest.approx((120 / 135 + 90 / 105) / 2)
    assert (run.calls, len(server.requests), run.tokens) == (360, 360, 360 * 15)
    assert run.cost == pytest.approx(360 * (10 * 2 + 5 * 10) / 1e6)
    assert arm.quality_per_1k_tokens == pytest.approx(1000 * 0.875 / 15)
    assert promptlift.load_run(run.run_id) == run == promptlift.runs()[0]
    assert run.versions == {name: version(name) for name in {*run.versions, "dspy", "promptlift"}}


def test_repeats_are_real_calls_and_a_rerun_gives_the_same_three(tmp_path, serve):
    answers = itertools.cycle("ABA")
    server = serve(lambda body: next(answers))
    rows = write_rows(tmp_path, [{"input": "q", "expected": "A", "graders": ["exact_match"]}])
    first, again = (promptlift.benchmark(rows, **on(server)) for _ in range(2))
    assert (first.calls, again.calls, again.cached) == (3, 0, 3)
    for arm in (first.arm(), again.arm()):
        assert (arm.quality.value, arm.stability, arm.pass_all) == (2 / 3, 2 / 3, 0)
    assert promptlift.benchmark(rows, repeats=1, **on(server)).arm().stability is None


@pytest.mark.parametrize(
    ("reply", "score", "kind"),
    [
        ("<think>maybe 5</think>7", 1, None),
        ("8", 0, None),
        ("", 0, "empty"),
        ("no idea", 0, "unreadable"),
        (completion("It is 7", "length"), 0, "cut off"),
        (completion(None, "length", reasoning_content="so 7"), 0, "cut off"),
        (completion(None, refusal="I will not say 7"), 0, "refused"),
        (
            error(400, "maximum context length exceeded", code="context_length_exceeded"),
            0,
            "rejected",
        ),
    ],
)
def test_no_row_drops_out(tmp_path, serve, reply, score, kind):
    rows = write_rows(tmp_path, [{"input": text, "expected": 7} for text in ("3 + 4", "1 + 6")])
    server = serve(lambda body: reply if "3 + 4" in str(body) else "8")
    run = promptlift.benchmark(rows, repeats=1, max_tokens=100, **on(server))
    arm = run.arm()
    assert (run.status, arm.quality.value) == ("complete", score / 2)
    assert arm.error_kinds == ({kind: 1} if kind else {})
    assert any("--max-tokens" in note for note in run.notes) == (kind == "cut off")
    assert any(note.startswith("1 reply was cut off") for note in run.notes) == (kind == "cut off")


def test_a_server_without_schemas_runs_every_arm_unconstrained(tmp_path, serve):
    refusal = error(400, "This response_format type is unavailable now")
    server = serve(lambda body: refusal if "response_format" in body else teachable(body))
    for _ in range(2):
        run = promptlift.optimize(parity_file(tmp_path), algo="bootstrap", repeats=1, **on(server))
        assert [arm.unconstrained for arm in run.results] == [True, True]
        assert any("unconstrained" in note for note in run.notes)


def test_a_program_is_never_scored_on_the_rows_it_was_fitted_on(tmp_path, serve):
    server, rows = serve(teachable), parity_file(tmp_path)
    run = promptlift.optimize(rows, algo="bootstrap", repeats=1, **on(server))
    assert promptlift.benchmark(rows, program=run.program_path(run.arm()), **on(server)).n == 60


def test_developing_leaves_the_held_out_rows_unseen(tmp_path, serve):
    server = serve(teachable)
    run = promptlift.optimize(parity_file(tmp_path), algo="bootstrap", develop=True, **on(server))
    assert run.n == 30
    assert max(map(ticket, server.requests)) < 60


def test_the_first_prompt_is_the_baseline_and_stays_unless_beaten(tmp_path, serve):
    def script(body):
        return "odd" if "Guess" in body["messages"][0]["content"] else parity(ticket(body))

    prompts = ["Think.", "Guess.", "Reflect."]
    run = promptlift.compare(parity_file(tmp_path), prompt_text=prompts, **on(serve(script)))
    assert [arm.verdict for arm in run.results] == [None, "worse", "within noise"]
    assert [arm.efficient for arm in run.results] == [True, False, True]
    assert (run.n, run.winner) == (60, "baseline")
    assert run.conclusion.startswith("Keep the baseline")


def test_models_are_compared_on_the_same_rows(tmp_path, serve):
    server = serve(lambda body: label(parity(ticket(body)) if body["model"] == "big" else "odd"))
    run = promptlift.compare(parity_file(tmp_path), model=["small", "big"], base_url=server.url)
    assert (run.winner, run.arm().gain.value) == ("baseline@big", 0.5)


def test_a_small_easy_extraction_set_says_what_that_costs(tmp_path, serve):
    rows = [{"input": f"Meet P{n}", "expected": {"people": [f"P{n}"]}} for n in range(8)]
    server = serve(lambda body: json.dumps({"people": [body["messages"][-1]["content"][5:]]}))
    notes = " ".join(promptlift.benchmark(write_rows(tmp_path, rows), **on(server)).notes)
    assert all(words in notes for words in ("Only 8 rows", "empty answer", "ceiling"))


def test_held_out_rows_wear_out(tmp_path, serve):
    server, rows = serve(teachable), parity_file(tmp_path, 12)

    def is_worn(idea):
        run = promptlift.compare(rows, prompt_text=["Label it.", idea], repeats=1, **on(server))
        return any("wearing out" in note for note in run.notes)

    assert not any(is_worn("The same idea.") for _ in range(10))
    assert [is_worn(f"Idea {number}.") for number in range(9)] == [False] * 8 + [True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_calls": 300}, "--max-calls 300 is too small"),
        ({"max_cost": 0.0001, "price": "1,1"}, "--max-cost 0.0001 is too small"),
        ({"max_cost": 1}, "--price"),
        ({"repeats": 50}, "yes=True"),
        ({"repeats": 0}, "repeats"),
        ({"algo": "miprov3"}, "Unknown optimizer"),
        ({"budgett": 5}, "budgett: no such setting"),
    ],
)
def test_a_job_that_cannot_work_is_refused_before_any_call(tmp_path, serve, options, cause):
    server = serve(teachable)
    with pytest.raises(promptlift.PromptliftError, match=cause):
        promptlift.optimize(parity_file(tmp_path), **options, **on(server))
    assert server.requests == []


def test_a_dollar_cap_holds_and_the_run_completes(tmp_path, serve):
    def billed(body):
        return completion(teachable(body), usage=(len(json.dumps(body["messages"])) // 4, 8))

    options = {"algo": "mipro", "repeats": 1, "price": "10,10", "max_cost": 0.6}
    run = promptlift.optimize(parity_file(tmp_path), **options, **on(serve(billed)))
    assert (run.status, run.results[1].search.budget < 300) == ("complete", True)
    assert run.cost <= 0.6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_prompt_file_is_sent_the_same_however_it_was_saved(tmp_path, serve, encoding):
    prompt, server = tmp_path / "prompt.txt", serve(lambda body: "7")
    prompt.write_bytes("Add up.\r\nSé breve.".encode(encoding))
    rows = write_rows(tmp_path, [{"input": "3 + 4", "expected": 7}])
    promptlift.benchmark(rows, prompt=prompt, repeats=1, **on(server))
    assert server.requests[0]["messages"][0]["content"] == "Add up.\nSé breve."


def test_the_estimate_counts_only_the_demos_that_race_has_room_for(serve):
    def tokens_a_call(words):
        rows = [{"input": f"{n} " + "word " * words, "expected": parity(n)} for n in range(40)]
        plan = promptlift.optimize(rows, dry_run=True, **on(serve(teachable)))
        return plan.tokens / plan.calls

    assert tokens_a_call(400) < 500 + 2500 + 200
    assert tokens_a_call(400) > 4 * tokens_a_call(4)
