"""What every optimizer must do, on a scripted model."""

import gc
import json
import re
import signal
import subprocess
import sys
import threading

import dspy
import pytest
from dspy.utils.callback import BaseCallback
from scripted import completion, error
from toy import HINT, label, on, parity_file, teachable, ticket

import promptlift
from promptlift.optimizers import OPTIMIZERS

each_optimizer = pytest.mark.parametrize("algo", OPTIMIZERS)
each_rewriter = pytest.mark.parametrize("algo", ["native", "mipro", "gepa"])


def optimize(folder, server, algo, **options):
    options = {"budget": 100, "repeats": 1} | options
    return promptlift.optimize(parity_file(folder), algo=algo, **on(server), **options)


@each_optimizer
def test_finds_the_gain_within_its_budget_and_replays_for_free(algo, tmp_path, serve):
    server = serve(teachable)
    run = optimize(tmp_path, server, algo)
    baseline, found = run.results
    assert (baseline.quality.value, found.quality.value) == (0.5, 1.0)
    assert (run.winner, found.verdict) == (algo, "better")
    assert run.calls == len(server.requests) == found.search.calls + 2 * 60
    assert found.search.calls <= 100

    again = optimize(tmp_path, server, algo)
    assert (again.calls, again.arm().program) == (0, found.program)


@each_optimizer
def test_never_sees_a_held_out_row(algo, tmp_path, serve):
    server = serve(teachable)
    run = optimize(tmp_path, server, algo)
    searched = run.results[1].search.calls

    def held_out_in(messages):
        return [n for n in map(int, re.findall(r"#(\d+)#", json.dumps(messages))) if n >= 60]

    assert not any(held_out_in(body["messages"]) for body in server.requests[:searched])
    assert not any(held_out_in(body["messages"][:-1]) for body in server.requests[searched:])


@each_optimizer
@pytest.mark.parametrize("cap", [126, 170])
def test_shrinks_to_fit_a_cap_and_still_completes(algo, cap, tmp_path, serve):
    server = serve(lambda body: label("even") if ticket(body) is not None else str(body)[-40:])
    run = optimize(tmp_path, server, algo, budget=300, max_calls=cap)
    assert run.status == "complete"
    assert run.calls == len(server.requests) <= cap


@each_optimizer
def test_a_refused_key_stops_the_search(algo, tmp_path, serve):
    server = serve(lambda body: error(401, "bad key") if server.requests[1:] else label("even"))
    with pytest.raises(promptlift.PromptliftError, match="key"):
        optimize(tmp_path, server, algo)


@each_optimizer
def test_runs_on_six_rows(algo, serve):
    server = serve(lambda body: '{"people": [], "places": []}')
    run = promptlift.optimize("entity-extraction", algo=algo, budget=30, **on(server))
    assert (run.status, run.winner) == ("complete", "baseline")


@each_rewriter
def test_says_so_when_no_usable_proposal_came(algo, tmp_path, serve):
    cut_off = completion("<think>The labels seem to", "length")
    server = serve(lambda body: cut_off if ticket(body) is None else label("even"))
    found = optimize(tmp_path, server, algo).results[1]
    assert found.search.discarded_proposals == found.search.proposals > 0
    assert "no usable proposal" in found.search.notes[-1]


@pytest.mark.parametrize("algo", ["mipro", "gepa"])
def test_a_dropped_placeholder_still_gets_the_input(algo, tmp_path, serve):
    def script(body):
        text = body["messages"][-1]["content"]
        if not (asked := re.fullmatch(r"(Even or odd\?|Mind .*\.)\s+ticket #(\d+)#", text)):
            return HINT
        return "odd" if HINT in text and int(asked[2]) % 2 else "even"

    run = optimize(tmp_path, serve(script), algo, prompt_text="Even or odd? {input}", demos=False)
    stage = run.arm().program.stages["answer"]
    assert (stage.instruction, stage.demos) == (f"{HINT}\n\n{{input}}", [])
    assert run.arm().quality.value == 1


def test_the_default_budget_takes_mipro_well_past_its_random_trials(tmp_path, serve):
    class Trials(BaseCallback):
        count = 0

        def on_evaluate_end(self, call_id, outputs, exception=None):
            Trials.count += bool(outputs and len(outputs.results) < 10)

    def never_the_same(body):
        return label("even") if ticket(body) is not None else f"Try {len(server.requests)}."

    server = serve(never_the_same)
    with dspy.context(callbacks=[Trials()]):
        optimize(tmp_path, server, "mipro", budget=300)
    assert Trials.count >= 20


def test_gepa_is_fed_the_graders_reasons(tmp_path, serve):
    server = serve(teachable)
    optimize(tmp_path, server, "gepa")
    reason = promptlift.grade("label_accuracy", label("even"), "odd", labels=["even", "odd"]).reason
    proposals = [
        body["messages"][-1]["content"] for body in server.requests if ticket(body) is None
    ]
    assert json.dumps(reason)[1:-1] in proposals[0]


def test_the_proposer_model_writes_the_prompts(tmp_path, serve):
    server = serve(teachable)
    optimize(tmp_path, server, "native", proposer_model="stronger")
    used = {(body["model"], ticket(body) is None) for body in server.requests}
    assert used == {("scripted", False), ("stronger", True)}


def test_several_optimizers_share_one_split_and_a_stricter_test(tmp_path, serve):
    run = optimize(tmp_path, serve(teachable), "native,bootstrap")
    alone = optimize(tmp_path, serve(teachable), "native")
    assert [arm.name for arm in run.results] == ["baseline", "native", "bootstrap"]
    assert run.results[1].threshold > alone.results[1].threshold


def test_searches_run_side_by_side_and_each_finds_what_it_would_alone(tmp_path, serve, capfd):
    proposing, overlapped = threading.Barrier(2), threading.Event()

    def script(body):
        if ticket(body) is None and not overlapped.is_set():
            proposing.wait(30)
            overlapped.set()
        return teachable(body)

    server, streams = serve(script), (sys.stdout, sys.stderr)
    together = optimize(tmp_path, server, "all")
    assert overlapped.is_set()
    assert (sys.stdout, sys.stderr) == streams
    assert capfd.readouterr() == ("", "")
    for arm in together.results[1:]:
        alone = optimize(tmp_path, server, arm.name)
        found = alone.results[1]
        assert (alone.calls, found.program, found.search) == (0, arm.program, arm.search)


def test_a_failure_in_one_search_ends_them_all_with_its_own_message(tmp_path, serve):
    server = serve(lambda body: error(401, "no") if ticket(body) is None else label("even"))
    with pytest.raises(promptlift.PromptliftError, match="key"):
        optimize(tmp_path, server, "all", proposer_model="stronger")


@pytest.mark.parametrize("calls", [30, 200])
def test_ctrl_c_during_several_searches_leaves_only_json_on_standard_output(tmp_path, serve, calls):
    searching, reported = threading.Event(), threading.Event()

    def script(body):
        if len(server.requests) > calls:
            searching.set()
            reported.wait(30)
        return teachable(body)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    server = serve(script)
    options = ["--dataset", parity_file(tmp_path), "--model", "m", "--base-url", server.url]
    command = [sys.executable, "-um", "promptlift", "optimize", "--algo", "all", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert searching.wait(60)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.readline())
        reported.set()
        assert process.stdout.read() == b""
    assert (report["status"], process.returncode) == ("incomplete", 1)


def test_a_search_that_is_cut_short_prints_no_progress_bar_later(tmp_path, serve, capfd):
    optimize(tmp_path, serve(lambda body: label("even")), "gepa", budget=30)
    gc.collect()
    assert capfd.readouterr() == ("", "")


def test_a_preset_file_changes_settings(tmp_path, serve):
    preset = tmp_path / "few.yaml"
    preset.write_text("optimizer: bootstrap\nsettings: {max_labeled_demos: 5}")
    assert (
        len(optimize(tmp_path, serve(teachable), preset).arm("few").program.stages["answer"].demos)
        == 5
    )
    preset.write_text("optimizer: bootstrap\nsettings: {max_demos: 5}")
    with pytest.raises(promptlift.PromptliftError, match="max_demos"):
        optimize(tmp_path, serve(teachable), preset)
