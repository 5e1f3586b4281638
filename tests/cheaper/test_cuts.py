"""What `optimize --goal cheaper` cuts, and what it leaves."""

import json
import re

import dspy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shipping import asked, billed, cheaper, handbook, model, needing, rule, sent, tickets
from toy import parity

from promptlift.optimizers.cheaper.needed import fewest
from promptlift.optimizers.cheaper.parts import parts_of, without
from promptlift.programs import Program, Stage

TASK = "Say whether the ticket is even or odd."
SHOWN = range(1000, 1032)


def instruction_of(run):
    return run.arm("cheaper").program.instructions["answer"]


def cuts_of(run):
    return [change.what for change in run.arm("cheaper").search.changes]


@pytest.mark.parametrize(("needed", "seed"), [([0], 0), ([37], 1), ([7, 44], 3)])
def test_of_sixty_paragraphs_it_keeps_those_that_matter(serve, needed, seed):
    server = serve(needing(*needed))
    run = cheaper(server, prompt_text=handbook(), seed=seed)
    baseline, found = run.results
    assert instruction_of(run) == "\n\n".join(rule(each).strip() for each in needed)
    assert (run.winner, found.verdict) == ("cheaper", "no worse")
    assert found.tokens_per_example < baseline.tokens_per_example / 3
    assert found.search.proposals == 0
    assert len(server.requests) <= 600
    [cut] = found.search.changes
    assert (cut.what, cut.train_gain) == (f"dropped {60 - len(needed)} of 60 sections", 0)
    assert cut.saving == pytest.approx(1 - found.tokens_per_example / 2100, abs=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_noise_does_not_hide_the_paragraph(serve, seed):
    server = serve(needing(23, noise=0.05))
    run = cheaper(server, tickets(150, 10), prompt_text=handbook(), budget=600, seed=seed)
    assert "Rule 23:" in instruction_of(run)
    assert len(instruction_of(run)) < len(handbook()) / 3


def test_paragraphs_that_each_serve_other_rows_all_stay(serve):
    server = serve(model(lambda text, number, _: f"Rule {(5, 50)[number % 4 // 2]}:" in text))
    run = cheaper(server, prompt_text=handbook())
    assert instruction_of(run) == f"{rule(5).strip()}\n\n{rule(50).strip()}"


def test_where_all_is_needed_nothing_goes(serve):
    run = cheaper(serve(needing(*range(4))), prompt_text=handbook(4))
    assert run.winner == "baseline"
    assert run.arm("cheaper").program == run.arm("baseline").program
    assert run.arm("cheaper").search.notes == ["The rows need every section that is left."]


def test_a_small_budget_is_kept_to_and_cuts_nothing_untried(serve):
    run = cheaper(serve(needing(*range(0, 60, 7))), prompt_text=handbook(), budget=60)
    assert run.arm("cheaper").search.calls <= 60
    assert instruction_of(run) == handbook()
    assert "budget ran out" in run.arm("cheaper").search.notes[-1]


def test_a_baseline_that_is_always_wrong_is_not_cut(serve):
    run = cheaper(serve(lambda body: billed(body, "no idea")), prompt_text=handbook(4))
    assert instruction_of(run) == handbook(4)


def test_kept_texts_and_placeholders_stay_in_any_message(serve):
    messages = [
        {"role": "system", "content": handbook(10)},
        {"role": "user", "content": f"{rule(20)}\n\nNever swear.\n\n{rule(21)}\n\nSee: {{input}}"},
    ]
    keep = ["Rule 3:", "Never swear."]
    run = cheaper(serve(needing()), prompt_text=json.dumps(messages), keep=keep)
    assert run.arm().program.texts == [rule(3).strip(), "Never swear.\n\nSee: {input}"]


def as_turns(_):
    turns = [(("user", f"ticket #{n}#"), ("assistant", parity(n))) for n in SHOWN]
    messages = [("system", TASK), *(turn for pair in turns for turn in pair)]
    return {"prompt_text": json.dumps([{"role": a, "content": b} for a, b in messages])}


def as_paragraphs(_):
    shown = (f"Text: ticket #{n}#\nLabel: {parity(n)}" for n in SHOWN)
    return {"prompt_text": "\n\n".join([TASK, *shown])}


def as_lines(_):
    return {"prompt_text": "\n".join([TASK, *(f"- ticket #{n}# -> {parity(n)}" for n in SHOWN)])}


def as_saved_demos(folder):
    demos = [{"values": {"input": f"ticket #{n}#"}, "reply": parity(n)} for n in SHOWN]
    program = Program(stages={"answer": Stage(instruction=TASK, demos=demos)})
    (folder / "saved.yaml").write_text(program.to_yaml())
    return {"program": folder / "saved.yaml"}


FORMS = [as_turns, as_paragraphs, as_lines, as_saved_demos]


@pytest.mark.parametrize("form", FORMS)
def test_descriptions_take_the_place_of_demos(serve, tmp_path, form):
    server = serve(model(lambda text, *_: TASK in text and ("#1031#" in text or "digit" in text)))
    run = cheaper(server, **form(tmp_path))
    assert cuts_of(run) == ["replaced 32 demos with short descriptions"]
    assert "dropped 32 demos" in run.arm().search.notes[0]
    assert "#10" not in str(run.arm().program.stages)
    assert run.arm().verdict == "no worse"


@pytest.mark.parametrize("form", FORMS)
def test_or_else_a_few_demos_of_each_answer_stay(serve, tmp_path, form):
    server = serve(
        model(lambda text, *_: TASK in text and min(map(text.count, ("odd", "even"))) > 4)
    )
    assert cuts_of(cheaper(server, **form(tmp_path)))[0] == "dropped 24 of 32 demos"


@pytest.mark.parametrize("static", [False, True])
def test_or_else_a_few_retrieved_rows_take_their_place_unless_static(serve, static):
    def needs_many_or_a_train_row(body):
        shown = re.findall(r"#(\d+)#", sent(body))[:-1]
        is_taught = len(shown) == 32 or any(int(each) not in SHOWN for each in shown)
        return billed(body, parity((asked(body) or 0) * is_taught))

    run = cheaper(serve(needs_many_or_a_train_row), static=static, **as_turns(None))
    assert ("replaced 32 demos with 8 retrieved demos" in cuts_of(run)) == (not static)
    assert bool(run.arm("cheaper").program.answering.retrieve) == (not static)


def test_a_module_loses_its_idle_demos_and_sections(serve):
    module = dspy.Predict(dspy.Signature("input -> expected", handbook(12)))
    module.demos = [dspy.Example(input=f"ticket #{n}#", expected=parity(n)) for n in SHOWN]

    def script(body):
        answer = parity(asked(body) if "Rule 4:" in sent(body) else 0)
        return billed(body, f"<expected>{answer}</expected>")

    with dspy.context(adapter=dspy.XMLAdapter()):
        run = cheaper(serve(script), program=module)
    best = run.program()
    assert (best.signature.instructions, best.demos) == (rule(4).strip(), [])
    assert len(module.demos) == 32


def test_the_effort_goes_as_low_as_holds(serve):
    def script(body):
        effort = body["reasoning_effort"]
        answer = parity(0 if effort == "low" else asked(body))
        return billed(body, answer, {"low": 100, "medium": 400, "high": 2000}[effort])

    run = cheaper(serve(script), prompt_text=TASK, reasoning_effort="high")
    assert run.arm().program.params == {"reasoning_effort": "medium"}


def test_long_replies_are_made_short(serve):
    def script(body):
        padding = "" if "only the answer" in sent(body) else "Let me think about it. " * 20
        return billed(body, f"{padding}\nAnswer: {parity(asked(body))}")

    run = cheaper(serve(script), prompt_text=TASK)
    assert (run.winner, cuts_of(run)[0]) == ("cheaper", "asked for the answer alone")


@given(st.sets(st.integers(0, 39), min_size=1, max_size=6))
def test_bisection_finds_exactly_the_parts_that_work_together(needed):
    assert set(fewest(list(range(40)), needed.issubset)) == needed


@given(st.lists(st.sampled_from(["A b.", "- c", "\n", "\n\n", "{input}", "KEPT\n\nTEXT", "```"])))
def test_no_cut_takes_a_placeholder_or_a_kept_text(pieces):
    text = "".join(pieces)
    program = Program(stages={"answer": Stage(instruction=text)})
    left = without(program, parts_of(program, ["KEPT\n\nTEXT"])).instructions["answer"]
    assert all(left.count(each) == text.count(each) for each in ("{input}", "KEPT\n\nTEXT"))
