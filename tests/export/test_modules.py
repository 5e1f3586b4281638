"""A user's own DSPy module goes out as a state that plain DSPy loads."""

import json
import re
import subprocess
import sys

import dspy
import pytest
from awkward import in_any_order
from dspy_toy import lm_at, teachable, tickets
from toy import on

import promptlift
from promptlift import PromptliftError
from promptlift.export import FORMS, export_files
from promptlift.models import Reply

PARITY = """
import dspy

class Parity(dspy.Module):
    def __init__(self):
        super().__init__()
        self.read = dspy.Predict("ticket -> digit: int")
        self.classify = dspy.Predict("ticket, digit: int -> label")

    def forward(self, ticket):
        return self.classify(ticket=ticket, digit=self.read(ticket=ticket).digit)
"""
PLAIN_DSPY = """
import json, sys
sys.modules["promptlift"] = None
{snippet}
from parity import Parity
program = Parity()
program.load("out/program.json")
for ticket in json.load(sys.stdin):
    print(program(ticket=ticket).label)
"""


@pytest.fixture
def parity(tmp_path):
    (tmp_path / "parity.py").write_text(PARITY)
    return f"{tmp_path / 'parity.py'}:Parity"


def snippet_of(exported):
    return re.search(r"```python\n(.*?)```", exported.files["dspy.md"], re.DOTALL)[1]


def test_plain_dspy_loads_the_winner_and_sends_the_measured_requests(tmp_path, serve, parity):
    server, rows = serve(teachable), tickets(60)
    options = {"algo": "bootstrap", "repeats": 1, "params": {"top_p": 0.5}, **on(server)}
    run = promptlift.optimize(rows, program=parity, **options)
    exported = promptlift.export_run(run, "dspy", tmp_path / "out")
    measured, held_out = list(server.requests), rows[30:]
    server.requests.clear()
    done = subprocess.run(
        [sys.executable, "-c", PLAIN_DSPY.format(snippet=snippet_of(exported))],
        input=json.dumps([row["ticket"] for row in held_out]),
        cwd=tmp_path,
        env={"DSPY_CACHEDIR": str(tmp_path / "cache"), "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
        capture_output=True,
        text=True,
    )
    assert (done.stderr, done.stdout.split()) == ("", [row["label"] for row in held_out])
    assert (run.winner, len(server.requests)) == ("bootstrap", 60)
    for body in server.requests:  # DSPy has another name for the same limit.
        body["max_tokens"] = body.pop("max_completion_tokens")
    assert [body for body in server.requests if body not in measured] == []
    assert exported.notes[-1] == snippet_of(exported).strip()


def test_a_bare_predictor_keeps_its_own_lm_and_no_key(tmp_path, serve):
    server, program = serve(teachable), dspy.Predict("ticket -> label")
    program.signature = program.signature.with_instructions("Never guess.")
    program.lm = lm_at(server, temperature=0.25)
    run = promptlift.benchmark(tickets(4), program=program, repeats=1)
    exported = promptlift.export_run(run, "dspy", tmp_path)
    assert "secret" not in str(exported)
    assert '.load("program.json", allow_unsafe_lm_state=True)' in exported.notes[1]
    loaded = dspy.Predict("ticket -> label")
    loaded.load(tmp_path / "program.json", allow_unsafe_lm_state=True)
    assert loaded.signature.instructions == "Never guess."
    loaded.lm = loaded.lm.copy(api_key="again", cache=False)
    for row in tickets(4):
        loaded(ticket=row["ticket"])
    assert in_any_order(server.requests[:4]) == in_any_order(server.requests[4:])


def test_the_snippet_names_the_adapter(serve, parity):
    server = serve(lambda body: '{"digit": 1, "label": "odd"}')
    with dspy.context(adapter=dspy.JSONAdapter()):
        run = promptlift.benchmark(tickets(4), program=parity, repeats=1, **on(server))
    assert "adapter=dspy.JSONAdapter()" in snippet_of(export_files(run, "dspy"))


def test_the_snippet_for_the_embedded_model_sends_what_the_run_sent(monkeypatch):
    sent = []

    class Engine:
        identity, concurrency = "stand-in", 1

        def __init__(self, name): ...
        def close(self): ...

        def send(self, request):
            sent.append(request._replace(native=None))
            return Reply("<label>odd</label>")

    monkeypatch.setattr("promptlift.models.embedded.Embedded", Engine)
    program, options = dspy.Predict("ticket -> label"), {"repeats": 1, "cache": False}
    run = promptlift.benchmark(
        tickets(4), program=program, model="local/stand-in", param={"top_p": 0.5}, **options
    )
    monkeypatch.setattr(dspy, "configure", lambda **settings: options.update(settings))
    exec(snippet_of(export_files(run, "dspy")), {})
    with dspy.context(lm=options["lm"], adapter=options["adapter"]):
        program(ticket="ticket #0#")
    assert len(sent) == 5 and sent[-1] in sent[:4]


def test_other_forms_of_a_module_and_every_form_of_a_function_are_refused(serve, parity):
    options = {"repeats": 1, **on(serve(teachable))}
    module = promptlift.benchmark(tickets(4), program=parity, **options)
    function = promptlift.benchmark(tickets(4), program=lambda ticket: "odd", **options)
    for form in FORMS:
        with pytest.raises(PromptliftError, match=r"your own function.*nothing to export"):
            export_files(function, form)
        if form != "dspy":
            with pytest.raises(PromptliftError, match=r"a DSPy module.*--to dspy"):
                export_files(module, form)


def test_a_private_run_exports_no_demo(serve, parity):
    options = {"algo": "bootstrap", "repeats": 1, "private": True, **on(serve(teachable))}
    run = promptlift.optimize(tickets(60), program=parity, **options)
    with pytest.raises(PromptliftError, match=r"private.*demos"):
        export_files(run, "dspy")
    assert "ticket #" not in str(export_files(run, "dspy", "baseline"))
