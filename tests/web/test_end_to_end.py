"""A run from the page on each kind of model, and each of its exports, carried out."""

import io
import json
import runpy
import threading
import zipfile

import httpx2
import pytest
import yaml
from toy import parity, ticket
from visitor import PATIENCE_SECONDS, ended, start, upload, wait_until, words

import promptlift
from promptlift.models import Request
from promptlift.models.choice import InProcess
from promptlift.models.embedded import Embedded
from promptlift.records.store import Store

SMALLEST = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
ROWS = "text,answer\nticket #1#,odd\nticket #2#,even\n"


def form_for(client, model):
    form = {"dataset": upload(client, ROWS), "input": "text", "expected": "answer"}
    form |= {"kind": "benchmark", "prompt_text": "Even or odd?", "repeats": 1, "max_tokens": 4}
    return form | {"model_name": model}


def exported(client, form, tmp_path):
    download = client.get(f"/runs/latest/export/{form}.zip")
    with zipfile.ZipFile(io.BytesIO(download.content)) as archive:
        archive.extractall(tmp_path / form)
    return tmp_path / form


def check_exports(client, tmp_path, run, sent, send_body):
    """Every form must send the model what the run did. `sent` grows with each request."""
    import dspy

    with Store() as store:
        rows = store.examples(run.run_id)
        outcomes = [store.outcomes(run.run_id, 0, at)[0] for at in range(len(rows))]
    measured, model = list(sent), {"model": run.arm().model.name, "cache": False}

    def check_sent():
        again = sent[-len(rows) :]
        assert len(sent) == len(measured) + len(rows)
        assert all(each in measured for each in again) and again[0] != again[1]
        del sent[-len(rows) :]

    for form, name in (("text", "prompt.txt"), ("messages", "messages.json")):
        prompt = exported(client, form, tmp_path) / name
        again = promptlift.benchmark(
            run.job.dataset, prompt=prompt, repeats=1, max_tokens=4, **model
        )
        assert again.arm().quality == run.arm().quality
        check_sent()
        with Store() as store:
            store.delete(again.run_id)

    build = runpy.run_path(exported(client, "python", tmp_path) / "prompt.py")["build_request"]
    assert [send_body(build(row.input)) for row in rows] == [each.reply for each in outcomes]
    check_sent()

    module = promptlift.load_program(exported(client, "dspy", tmp_path) / "program.yaml")
    with dspy.context(lm=promptlift.lm(**model)):
        assert [module(text=row.input).output for row in rows] == [o.output for o in outcomes]
    check_sent()

    folder = exported(client, "promptfoo", tmp_path)
    hooks = runpy.run_path(folder / "hooks.py")
    settings = {"config": {"temperature": 0.0, "max_tokens": 4}}
    for test, outcome in zip(
        json.loads((folder / "tests.json").read_text()), outcomes, strict=True
    ):
        reply = hooks["call_api"](json.dumps(outcome.calls[0].messages), settings, test)
        graded = hooks["get_assert"](reply["output"], test | {"providerResponse": reply})
        assert (graded["score"], graded["reason"]) == (outcome.quality, outcome.reason)
    check_sent()
    return yaml.safe_load((folder / "promptfooconfig.yaml").read_text())["providers"][0]["id"]


def test_the_embedded_model_with_stop_and_resume(client, tmp_path, monkeypatch, request):
    send, sent, may_go_on = InProcess.send, [], threading.Event()

    def send_and_note(self, request):
        if request.messages[-1]["content"] == "ticket #2#":
            may_go_on.wait(PATIENCE_SECONDS)
        reply = send(self, request)
        sent.append((request.messages, request.schema, request.temperature, request.max_tokens))
        return reply

    monkeypatch.setattr(InProcess, "send", send_and_note)
    run_id = start(client, form_for(client, SMALLEST))
    wait_until(lambda: "1 / 2" in words(client.get(f"/runs/{run_id}")), seconds=600)
    client.post(f"/runs/{run_id}/stop")
    may_go_on.set()
    assert ended(client, run_id).status == "incomplete"
    # From here on one engine serves all, as loading it takes longer than its replies.
    engine = Embedded(SMALLEST.removeprefix("local/"))
    request.addfinalizer(engine.close)
    monkeypatch.setattr(engine, "close", lambda: None)
    monkeypatch.setattr("promptlift.models.embedded.Embedded", lambda name: engine)
    client.post(f"/runs/{run_id}/resume")
    run = ended(client, run_id)
    assert (run.status, run.cached, len(sent)) == ("complete", 1, 2)

    def send_body(body):
        assert body.pop("model") == SMALLEST
        return InProcess(SMALLEST).send(Request(**body)).text

    assert check_exports(client, tmp_path, run, sent, send_body) == "file://hooks.py"


@pytest.fixture
def server(serve):
    return serve(lambda body: parity(ticket(body) + (ticket(body) == 2)))


def test_ollama(client, tmp_path, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.host)
    run = ended(client, start(client, form_for(client, "ollama/scripted:latest")))

    def send_body(body):
        return httpx2.post(f"{server.host}/api/chat", json=body).json()["message"]["content"]

    provider = check_exports(client, tmp_path, run, server.requests, send_body)
    assert provider == "ollama:chat:scripted:latest"


def test_a_hosted_model(client, tmp_path, server, monkeypatch):
    import litellm

    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-scripted")
    run = ended(client, start(client, form_for(client, "openai/gpt-4o-mini")))

    def send_body(body):
        return litellm.completion(**body).choices[0].message.content

    provider = check_exports(client, tmp_path, run, server.requests, send_body)
    assert provider == "openai:chat:gpt-4o-mini"
