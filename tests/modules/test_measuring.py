"""A user's own module or function is measured as it is, through the gateway."""

import json
from concurrent.futures import ThreadPoolExecutor

import dspy
import pandas
import pytest
from dspy.utils import DummyLM
from dspy_toy import lm_at, tagged, teachable, tickets
from scripted import completion, error
from toy import cli, flags, on, write_rows

import promptlift
from promptlift import PromptliftError


def by_text(bodies):
    return sorted(json.dumps(body, sort_keys=True) for body in bodies)


def examples(rows):
    return [dspy.Example(**row).with_inputs("ticket") for row in rows]


@pytest.mark.parametrize("adapter", [None, dspy.ChatAdapter(), dspy.JSONAdapter()])
def test_a_module_on_its_own_lm_is_sent_exactly_as_dspy_sends_it(code, serve, adapter):
    replies = {
        "ChatAdapter": "[[ ## digit ## ]]\n2\n[[ ## label ## ]]\neven\n[[ ## completed ## ]]",
        "JSONAdapter": '{"digit": 2, "label": "even"}',
    }
    script = (lambda body: replies[type(adapter).__name__]) if adapter else teachable
    ours, theirs = serve(script), serve(script)
    settings = {"name": "gpt-4o-mini", "top_p": 0.5, "stop": ["END"], "cache": False}
    with dspy.context(adapter=adapter):
        model = lm_at(ours, **settings)
        run = promptlift.benchmark(tickets(4), program=code.Parity(), model=model, repeats=1)
        with dspy.context(lm=lm_at(theirs, **settings)):
            for row in tickets(4):
                code.Parity()(ticket=row["ticket"])
    assert by_text(ours.requests) == by_text(theirs.requests)
    assert (run.arm().quality.value, run.calls, run.tokens) == (0.5, 8, 120)
    assert "secret-key" not in run.model_dump_json()


def test_a_named_model_gets_the_same_messages_and_a_second_run_sends_nothing(code, serve):
    ours, theirs = serve(teachable), serve(teachable)
    options = {"program": code.Parity, "metric": code.is_right, "repeats": 2, **on(ours)}
    first, again = (promptlift.benchmark(tickets(4), **options) for _ in range(2))
    with dspy.context(lm=lm_at(theirs, cache=False)):
        for row in tickets(4) * 2:
            code.Parity()(ticket=row["ticket"])
    sent, due = ([body["messages"] for body in each.requests] for each in (ours, theirs))
    assert by_text(sent) == by_text(due)
    assert (first.calls, again.calls, again.cached) == (16, 0, 16)
    _, outcome = promptlift.worst_rows(again)[0]
    assert [call.stage for call in outcome.calls] == ["read", "classify"]


@pytest.mark.parametrize("form", [list, examples, pandas.DataFrame])
def test_rows_in_memory_give_the_figure_of_their_file(code, serve, tmp_path, form):
    options = {"program": code.Parity(), "repeats": 1, **on(serve(teachable))}
    of_file = promptlift.benchmark(write_rows(tmp_path, tickets(6)), **options)
    run = promptlift.benchmark(form(tickets(6)), **options)
    assert (run.calls, run.arm().quality) == (0, of_file.arm().quality)


def test_the_command_line_takes_code_and_keeps_its_prints_out_of_the_json(code, serve, tmp_path):
    server, rows = serve(teachable), write_rows(tmp_path, tickets(6))
    shared = ["--dataset", rows, "--repeats", 1, "--json", *flags(server)]
    own = ["--program", "mine.py:Parity", "--metric", "mine.py:is_right"]
    assert cli("benchmark", *own, *shared).json["results"][0]["quality"]["value"] == 0.5
    function = cli("benchmark", "--program", "mine.py:app", *shared).json
    assert (function["results"][0]["quality"]["value"], function["calls"]) == (1, 6)
    assert cli("check", "--against", "latest").code == 0
    refused = cli("optimize", "--program", "mine.py:app", *shared)
    assert (refused.code, "write it as a dspy.Module" in refused.err) == (2, True)


def test_an_experiment_file_takes_code_beside_it(code, serve, tmp_path, monkeypatch):
    write_rows(tmp_path, tickets())
    grid = {
        "datasets": ["rows.jsonl"],
        "program": "mine.py:Parity",
        "metric": "mine.py:is_right",
        "optimizers": ["bootstrap"],
        "repeats": 1,
        **on(serve(teachable)),
    }
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    monkeypatch.chdir(tmp_path.parent)
    [run] = promptlift.run_experiment(tmp_path / "grid.yaml", tmp_path / "out").runs
    assert [arm.quality.value for arm in run.results] == [0.5, 1]


def test_each_lm_that_the_module_brings_is_cached_and_counted(code, serve):
    usual, own, in_context = serve(teachable), serve(teachable), serve(teachable)
    strong = lm_at(in_context, "strong")

    class Mixed(code.Parity):
        def forward(self, ticket):
            with dspy.context(lm=strong):
                self.classify(ticket=ticket, digit=0)
            return super().forward(ticket)

    program = Mixed()
    program.read.set_lm(lm_at(own, "small"))
    runs = [promptlift.benchmark(tickets(4), program=program, repeats=1, **on(usual)) for _ in "12"]
    assert [len(server.requests) for server in (usual, own, in_context)] == [4, 4, 4]
    assert [(run.calls, run.cached) for run in runs] == [(12, 0), (0, 12)]
    assert runs[0].program().read.lm is program.read.lm


def test_an_lm_out_of_reach_stops_the_run(code, serve):
    stray = lm_at(serve(teachable), cache=False)

    class Stray(code.Parity):
        def forward(self, ticket):
            return dspy.Prediction(label=stray(f"Plainly {ticket}")[0])

    with pytest.raises(PromptliftError, match="cannot reach"):
        promptlift.benchmark(tickets(4), program=Stray(), **on(serve(teachable)))


def test_the_estimate_says_that_calls_are_unknown_and_the_cap_holds(code, serve, tmp_path):
    class Loops(code.Parity):
        def forward(self, ticket):
            try:
                return [super(Loops, self).forward(ticket) for _ in range(5)][-1]
            except Exception:
                return dspy.Prediction(label="even")

    server = serve(teachable)
    rows = write_rows(tmp_path, tickets(4))
    dry = cli(
        "benchmark", "--dataset", rows, "--program", "mine.py:Parity", "--dry-run", *flags(server)
    )
    assert ("not known beforehand" in dry.out, server.requests) == (True, [])
    run = promptlift.benchmark(rows, program=Loops(), repeats=1, max_calls=15, **on(server))
    assert (run.status, len(server.requests)) == ("incomplete", 15)


def test_a_fault_in_the_code_is_shown_with_its_line_and_row(code, serve, tmp_path):
    rows = write_rows(tmp_path, tickets(10))
    done = cli(
        "benchmark", "--dataset", rows, "--program", "mine.py:Fragile", *flags(serve(teachable))
    )
    assert done.code == 2
    assert "KeyError: 'no such ticket' at mine.py, line 29" in done.err
    assert "row 8 ('ticket #7#')" in done.err
    assert "KeyError" in promptlift.load_run().conclusion


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("I would rather not.", "unreadable"),
        (tagged(digit="many"), "unreadable"),
        (completion("<digit>", "length"), "cut off"),
        (error(400, "This model's maximum context length is 8 tokens."), "rejected"),
    ],
)
@pytest.mark.parametrize("model", [on, lambda server: {"model": lm_at(server)}])
def test_a_reply_that_dspy_cannot_read_scores_0(code, serve, reply, kind, model):
    server = serve(lambda body: reply if "#0#" in str(body) else teachable(body))
    options = {"metric": code.is_right, "repeats": 1, **model(server)}
    arm = promptlift.benchmark(tickets(4), program=code.Parity(), **options).arm()
    assert (arm.quality.value, arm.error_kinds) == (0.25, {kind: 1})


@pytest.mark.parametrize("model", [on, lambda server: {"model": lm_at(server)}])
def test_a_bad_key_is_no_score(code, serve, model):
    server = serve(lambda body: error(401, "Incorrect API key: secret-key"))
    with pytest.raises(PromptliftError, match="401") as raised:
        promptlift.benchmark(tickets(4), program=code.Parity(), **model(server))
    assert "secret-key" not in str(raised.value) or model is on


def test_samples_of_one_prompt_stay_apart(serve):
    server = serve(lambda body: tagged(label="even"))
    program = dspy.Predict("ticket -> label", n=3)
    assert promptlift.benchmark(tickets(2), program=program, repeats=2, **on(server)).calls == 12


def test_react_runs_its_tools(serve):
    def last_digit(text: str) -> str:
        """Gives the last digit of a ticket."""
        return f"the digit is {text[-2]}"

    def agent(body):
        seen = "the digit is" in str(body)
        name, arguments = ("submit", {"label": "even"}) if seen else ("last_digit", {"text": "#0#"})
        call = {"id": "1", "type": "function"}
        call["function"] = {"name": name, "arguments": json.dumps(arguments)}
        return completion(None, "tool_calls", tool_calls=[call])

    model = lm_at(server := serve(agent), "gpt-4o-mini")
    program = dspy.ReAct("ticket -> label", tools=[last_digit])
    run = promptlift.benchmark(tickets(4), program=program, model=model, repeats=1)
    assert (run.arm().quality.value, run.calls) == (0.5, 8)
    assert "last_digit" in json.dumps(server.requests[0]["tools"])


def test_an_async_module_and_an_async_metric(code, serve):
    class Async(dspy.Module):
        def __init__(self):
            self.classify = dspy.Predict(code.Classify)

        async def aforward(self, ticket):
            return await self.classify.acall(ticket=ticket, digit=0)

    async def metric(example, pred, trace=None):
        return pred.label == example.label

    options = {"metric": metric, "repeats": 1, **on(serve(teachable))}
    run = promptlift.benchmark(tickets(4), program=Async(), **options)
    assert (run.arm().quality.value, run.calls) == (0.5, 4)


def test_a_metric_that_calls_a_model_passes_the_gateway(code, serve):
    def judged(example, pred, trace=None):
        return dspy.settings.lm(f"Plainly: {example.ticket}")[0] == pred.label

    options = {"program": code.Parity(), "metric": judged, "repeats": 1, **on(serve(teachable))}
    assert promptlift.benchmark(tickets(4), dry_run=True, **options).calls == 8
    runs = [promptlift.benchmark(tickets(4), **options) for _ in "12"]
    assert [(run.calls, run.arm().quality.value) for run in runs] == [(12, 0.5), (0, 0.5)]


def test_dspys_configured_lm_is_the_default_and_two_engines_share_no_reply():
    program = dspy.Predict("ticket -> label")
    rows = [row | {"label": "odd" if at else "even"} for at, row in enumerate(tickets(4))]
    for label, quality in (("even", 0.25), ("odd", 0.75)):
        with dspy.context(lm=DummyLM({"ticket": {"label": label}})):
            run = promptlift.benchmark(rows, program=program, labels="even,odd", repeats=1)
        assert run.arm().quality.value == quality


def test_cells_of_a_table_take_the_types_that_the_module_declares(serve, tmp_path):
    (tmp_path / "rows.csv").write_text('count,items,label\n3,"[1, 2]",a\n4,[5],b\n')
    seen = []

    def app(count: int, items: list[int]):
        seen.append((count, items))
        return "a"

    run = promptlift.benchmark(
        tmp_path / "rows.csv", program=app, repeats=1, **on(serve(teachable))
    )
    assert sorted(seen) == [(3, [1, 2]), (4, [5])]
    assert any("made no call through DSPy" in note for note in run.notes)


def test_rows_that_the_code_cannot_take_are_refused(code, serve):
    rows = [{"a": "1", "b": "2", "label": "x"}]
    with pytest.raises(PromptliftError, match="ticket"):
        promptlift.benchmark(rows, input=["a", "b"], program=code.Parity(), **on(serve(teachable)))


def test_a_notebook_gets_a_frame_a_short_repr_and_html(code, serve):
    programs = [code.Parity(), code.app]
    run = promptlift.compare(tickets(8), program=programs, repeats=2, **on(serve(teachable)))
    frame = run.to_pandas()
    assert frame.groupby("arm").quality.mean().to_dict() == {"app": 1, "baseline": 0.5}
    assert (len(frame), set(frame.repeat), frame.tokens.sum()) == (16, {1, 2}, run.tokens)
    assert len(repr(run)) < 250 and run.conclusion in repr(run)
    assert "baseline" in run._repr_html_()


def test_what_is_not_a_program_says_how_to_give_one(code, serve):
    code.Parity().save("state.json")
    for program, advice in [("state.json", "call its `load`"), ("mine:Parity", "FILE.py:NAME")]:
        with pytest.raises(PromptliftError, match=advice):
            promptlift.benchmark(tickets(4), program=program, **on(serve(teachable)))


def test_a_thread_that_would_pass_the_gateway_stops_the_run(code, serve):
    class Threaded(code.Parity):
        def forward(self, ticket):
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(self.classify, ticket=ticket, digit=0).result()

    server = serve(teachable)
    with pytest.raises(PromptliftError, match=r"dspy\.Parallel"):
        promptlift.benchmark(tickets(4), program=Threaded(), **on(server))
    assert not server.requests
