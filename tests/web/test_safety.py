"""What a request to the page may not do."""

import json
import socket

import pytest
from fastapi.testclient import TestClient
from scripted import error, in_turn
from toy import cli, label, parity_file, teachable
from visitor import alert, ended, filled, start, tickets, upload

import promptlift
from promptlift import web
from promptlift.paths import home


def test_it_listens_on_loopback_only():
    with web.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_taken_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--port", taken.getsockname()[1])
    assert refused.code == 2
    assert "Choose another with --port" in refused.err


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8642", 200),
        ("127.0.0.1", 200),
        ("rebound.example:8642", 400),
        ("localhost.example", 400),
        ("127.0.0.1:8642@other.example", 400),
        ("", 400),
    ],
)
def test_other_host_names_are_refused(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_posts_from_other_sites_are_refused(client, serve, headers):
    form = filled(client, serve(teachable))
    for address in ("/runs", "/estimate", "/uploads", "/runs/latest/resume", "/runs/latest/stop"):
        assert client.post(address, data=form, headers=headers).status_code == 403
    assert promptlift.runs() == []


def test_another_site_may_link_here_but_not_embed(client):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=foreign | {"Sec-Fetch-Dest": "document"}).status_code == 200
    assert client.get("/", headers=foreign | {"Sec-Fetch-Dest": "image"}).status_code == 403


@pytest.mark.parametrize("address", ["/", "/new", "/runs/none", "/static/page.js", "/docs"])
def test_every_answer_has_a_strict_policy(client, address):
    policy = client.get(address).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_typed_address_gets_no_key_even_on_resume(client, serve, monkeypatch):
    for variable in ("PROMPTLIFT_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, "sk-secret")
    server = serve(lambda body: error(401, "Who are you?"))
    models = {"model_name": "openai/gpt-4o-mini", "proposer_model": "openai/gpt-4o"}
    run_id = start(client, filled(client, server, kind="optimize", algo="native", **models))
    assert ended(client, run_id).status == "incomplete"
    server.script = teachable
    client.post(f"/runs/{run_id}/resume", data={"send_key": "true"})
    assert ended(client, run_id).status == "complete"
    assert {body["model"] for body in server.requests} == set(models.values())
    assert not any("sk-secret" in str(headers) for headers in server.headers)


@pytest.mark.parametrize("field", ["model", "model_name", "proposer_model"])
@pytest.mark.parametrize("provider", ["huggingface", "openai"])
def test_an_address_cannot_hide_in_a_models_name(client, serve, field, provider):
    server = serve(in_turn(label("even")))
    form = filled(client, server, kind="optimize", model_name="", base_url="")
    refused = client.post("/estimate", data=form | {field: f"{provider}/{server.url}"})
    assert "does not take the model" in alert(refused)


def test_an_address_with_a_key_in_it_is_refused(client, serve):
    server = serve(teachable)
    form = filled(client, server, base_url=f"{server.url}?key=secret")
    assert "keeps no key" in alert(client.post("/runs", data=form))


@pytest.mark.parametrize(
    "field",
    ["prompt", "program", "schema", "schema_file", "tools", "send_key", "trace", "searchers"],
)
def test_options_that_the_form_lacks_are_refused(client, serve, field):
    refused = client.post("/runs", data=filled(client, serve(teachable), **{field: "x"}))
    assert alert(refused).endswith(": Extra inputs are not permitted.")


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Files on the server that the command line would accept."""
    monkeypatch.chdir(tmp_path)
    parity_file(tmp_path)
    (tmp_path / "technique.yaml").write_text("stages: {answer: {}}")
    (tmp_path / "preset.yaml").write_text("optimizer: native")
    (tmp_path / "grader.py").write_text("open('ran', 'w').close()")
    (tmp_path / "kept.txt").write_text("label")
    (tmp_path / "models" / "mine").mkdir(parents=True)
    return tmp_path


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"dataset": "parity.jsonl"}, "no such dataset"),
        ({"dataset": "upload-0/../../../parity.jsonl"}, "no such dataset"),
        ({"dataset": "gsm8k"}, "no such dataset"),
        ({"technique": "technique.yaml"}, "no technique"),
        ({"kind": "compare", "techniques": "re-reading,technique.yaml"}, "no technique"),
        ({"kind": "optimize", "algo": "preset.yaml"}, "no optimizer"),
        ({"grader": "grader.py"}, "no grader"),
        ({"grader": "grader.py:mine"}, "no grader"),
        ({"judge": "kept.txt"}, "no judge"),
        ({"judge": "correct", "judge_model": "local/models/mine"}, "Hub id"),
        ({"metric": "grader.py:mine"}, "no metric"),
        ({"metric": "recall", "metric_label": "/../grader.py:mine"}, "no metric"),
        ({"kind": "optimize", "algo": "race", "keep": "kept.txt"}, "'kept.txt' is not in the"),
        ({"model_name": "local/models/mine", "base_url": ""}, "Hub id"),
        ({"model_name": "local/./models", "base_url": ""}, "Hub id"),
        ({"model": "local/~", "model_name": "", "base_url": ""}, "Hub id"),
        ({"kind": "optimize", "algo": "race", "proposer_model": "local/models/mine"}, "Hub id"),
    ],
)
def test_no_field_names_a_file_on_the_server(client, serve, files, fields, message):
    refused = client.post("/runs", data=filled(client, serve(teachable), **fields))
    assert refused.status_code == 400
    assert message in alert(refused)
    assert promptlift.runs() == []
    assert not (files / "ran").exists()


def test_a_rubric_is_never_a_files_name(client, serve, files):
    server = serve(lambda body: '{"verdict": "pass"}')
    run = ended(client, start(client, filled(client, server, rubric="kept.txt", limit=1)))
    assert "kept.txt" in run.judge.program.answering.instruction


def test_no_address_names_a_file_on_the_server(client, files):
    assert "no such dataset" in alert(client.get("/new/parity.jsonl"))
    assert client.get("/static/%2e%2e/server.py").status_code == 404


def test_an_upload_cannot_point_at_other_files(client, files):
    task = f"rows: {files / 'parity.jsonl'}\ngraders: [grader.py]"
    assert "a file of rows" in alert(client.post("/uploads", files={"file": ("task.yaml", task)}))
    row = json.dumps({"input": "a", "expected": "b", "graders": ["grader.py"]})
    assert "Unknown grader" in alert(client.get(f"/new/{upload(client, row, 'rows.jsonl')}"))
    assert not (files / "ran").exists()
    (files / "cat.png").write_bytes(b"\x89PNG")
    rows = f"input,expected\n{files / 'cat.png'},cat\n"
    assert "cannot name an image" in alert(client.get(f"/new/{upload(client, rows)}"))


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("../../escape.csv", "escape.csv"),
        ("..\\..\\escape.CSV", "escape.csv"),
        ("task.yaml .csv", "task-yaml.csv"),
        ("名" * 300 + ".csv", "名" * 50 + ".csv"),
    ],
)
def test_an_uploads_name_is_only_a_name(client, tmp_path, name, kept):
    key = upload(client, name=name)
    assert list(tmp_path.rglob("*.csv")) == [home() / "uploads" / key / kept]


def test_an_upload_is_capped_whether_or_not_it_states_its_size(monkeypatch):
    monkeypatch.setattr("promptlift.web.uploads.MOST_BYTES", 2000)
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    parts = [head, tickets(500).encode(), b"\r\n--x--\r\n"]
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    with TestClient(web.create_app(), base_url="http://localhost") as client:
        for content in (b"".join(parts), iter(parts)):
            assert client.post("/uploads", content=content, headers=headers).status_code == 413
        assert not list(home().glob("uploads/*"))
        assert upload(client, tickets(50))
