"""Every optimizer works on a user's own module, and gives that module back."""

import asyncio
import logging
import re
import sys
import threading

import dspy
import pytest
from dspy_toy import lm_at, tagged, teachable, tickets
from toy import HINT, cli, flags, on, parity, write_rows

import promptlift
from promptlift import PromptliftError
from promptlift.optimizers import OPTIMIZERS

HELD_OUT = [f"#{number}#" for number in range(30, 60)]


def optimized(code, server, **options):
    options = {"metric": code.is_right, "repeats": 1, "budget": 300, **on(server), **options}
    return promptlift.optimize(tickets(60), **{"program": code.Parity(), **options})


def score(module, server):
    with dspy.context(lm=lm_at(server, cache=False)):
        return sum(module(ticket=row["ticket"]).label == row["label"] for row in tickets(60)[30:])


@pytest.mark.parametrize("algo", OPTIMIZERS)
def test_each_optimizer_improves_it_within_its_budget(code, serve, algo):
    server, original = serve(teachable), code.Parity()
    before = original.dump_state()
    run = optimized(code, server, program=original, algo=algo)
    assert [arm.quality.value for arm in run.results] == [0.5, 1]
    assert (run.winner, run.calls) == (algo, len(server.requests))
    assert run.arm().search.calls <= 300
    assert not any(number in str(run.arm().program.state) for number in HELD_OUT)
    assert isinstance(run.program(), code.Parity) and original.dump_state() == before
    assert (score(run.program("baseline"), server), score(run.program(), server)) == (15, 30)
    assert optimized(code, server, algo=algo).calls == 0


@pytest.mark.parametrize("asked", ['right values of "digit"', "Now write one to three"])
def test_race_teaches_an_earlier_predictor_by_a_description_or_a_rule(code, serve, asked):
    def misreads(body):
        system, last = body["messages"][0]["content"], body["messages"][-1]["content"]
        if len(body["messages"]) != 2:
            return HINT if asked in last else "So."
        if "<label>" in system:
            return tagged(label=parity(int(re.search(r"<digit>\s*(\d)", last)[1])))
        return tagged(digit=re.search(r"(\d)#", last)[1] if HINT in system else 0)

    run = optimized(code, serve(misreads), algo="race", demos=False)
    assert (run.winner, run.arm().quality.value) == ("race", 1)
    assert HINT in run.program().read.signature.instructions


def optimizers(metric, lm):
    return [
        dspy.LabeledFewShot(k=2),
        dspy.BootstrapFewShot(max_labeled_demos=2),
        dspy.BootstrapFewShotWithRandomSearch(metric, num_candidate_programs=1, num_threads=2),
        dspy.SIMBA(metric=metric, bsize=8, num_candidates=2, max_steps=2, prompt_model=lm),
    ]


@pytest.mark.parametrize("number", range(4))
def test_any_dspy_optimizer_can_be_passed_with_its_own_lm_metered(code, serve, number):
    def script(body):
        is_advice = "module_advice" in str(body)
        advice = (
            f'<discussion>.</discussion><module_advice>{{"classify": "{HINT}"}}</module_advice>'
        )
        return advice if is_advice else teachable(body)

    server, own = serve(script), serve(script)
    algo = optimizers(code.is_right, lm_at(own))[number]
    run = optimized(code, server, algo=algo, budget=1000)
    assert (run.winner, run.arm().quality.value) == (type(algo).__name__, 1)
    assert run.calls == len(server.requests) + len(own.requests)


def test_a_budget_that_ends_a_given_optimizer_keeps_its_best(code, serve):
    algo = dspy.BootstrapFewShotWithRandomSearch(code.is_right, num_candidate_programs=20)
    arm = optimized(code, serve(teachable), algo=algo, budget=140).arm()
    assert (arm.quality.value, "ended" in arm.search.notes[0]) == (1, True)


def test_an_optimizer_that_holds_its_own_rows_is_refused(code, serve):
    with pytest.raises(PromptliftError, match="held-out"):
        optimized(code, serve(teachable), algo=dspy.Ensemble())


@pytest.mark.parametrize("algo", ["mipro", "gepa"])
def test_a_kept_sentence_is_in_every_candidate_and_a_removed_one_is_listed(code, serve, algo):
    server = serve(teachable)
    run = optimized(code, server, algo=algo, demos=False, keep="Never guess.")
    asked = [b["messages"][0]["content"] for b in server.requests if "response_format" not in b]
    assert all("Never guess." in system for system in asked if "<label>" in system)
    assert "Say whether the digit is even or odd." in run.arm(algo).search.removed
    assert "Never guess." in run.program().classify.signature.instructions


@pytest.mark.parametrize("algo", ["race", "mipro"])
def test_a_fault_in_the_code_stops_a_search(code, serve, algo):
    with pytest.raises(PromptliftError, match=r"KeyError.*line 29.*#7#"):
        optimized(code, serve(teachable), program=code.Fragile(), algo=algo, budget=400)


def test_a_stored_run_gives_the_module_back_and_measures_it_again(code, serve, tmp_path):
    server, rows = serve(teachable), write_rows(tmp_path, tickets(60))
    shared = ["--dataset", rows, "--repeats", 1, *flags(server)]
    shown = cli("optimize", "--program", "mine.py:Parity", "--algo", "bootstrap", *shared).out
    assert "# classify" in shown and "+demo: " in shown
    run = promptlift.load_run()
    assert isinstance(run.program(), code.Parity)
    saved = run.program_path(run.arm())
    assert score(promptlift.load_program(saved), server) == 30
    again = cli("benchmark", "--program", saved, "--json", *shared).json
    assert (again["n"], again["calls"], again["results"][0]["quality"]["value"]) == (30, 0, 1)


def test_a_module_with_other_settings_is_not_rebuilt_with_its_defaults(code, serve):
    run = optimized(code, serve(teachable), program=code.Parity(base=2), algo="bootstrap")
    assert run.program().base == 2
    with pytest.raises(PromptliftError, match="other settings"):
        promptlift.load_run().program()


def test_the_host_keeps_its_prints_its_streams_and_its_loggers(code, serve, capsys):
    def script(body):
        if threading.current_thread() is not threading.main_thread():
            print("host")
        return teachable(body)

    server, streams = serve(script), (sys.stdout, sys.stderr)
    level = logging.getLogger("dspy").level
    optimized(code, server, algo="mipro")
    printed = capsys.readouterr()
    assert (printed.out.split(), printed.err) == (["host"] * len(server.requests), "")
    assert ((sys.stdout, sys.stderr), logging.getLogger("dspy").level) == (streams, level)


@pytest.mark.parametrize("algo", ["race", "bootstrap", "mipro"])
def test_an_async_module_is_optimized_inside_a_notebooks_loop(serve, algo):
    class Waiting(dspy.Module):
        def __init__(self):
            self.classify = dspy.Predict("ticket -> label")

        async def aforward(self, ticket):
            return await self.classify.acall(ticket=ticket)

    async def cell():
        options = {"algo": algo, "budget": 100, "repeats": 1, **on(serve(teachable))}
        return promptlift.optimize(tickets(), program=Waiting(), **options)

    run = asyncio.run(cell())
    assert (run.arm().quality.value, type(run.program())) == (1, Waiting)
