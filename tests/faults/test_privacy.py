"""A secret in the rows of a private dataset reaches no output of any command or page."""

import json
import re
from pathlib import Path

import pytest
from scripted import error
from starlette.testclient import TestClient
from toy import cli, flags, label, parity, write_rows

import promptlift
from promptlift.export import FORMS
from promptlift.web import create_app

SECRET = "zq7731xk"
CODE = """
import dspy
import promptlift


@promptlift.grader
def quoting(output, input):
    raise ValueError(input)


class Quoting(dspy.Module):
    def forward(self, input):
        raise ValueError(input)


echo = dspy.Predict("input -> expected")
"""


def quoting(body):
    """It quotes the rows wherever it can: in replies, in proposals and in errors."""
    last = body["messages"][-1]["content"]
    if not (asked := re.fullmatch(rf"ticket #(\d+)# {SECRET}", last)):
        return f"<expected>{SECRET}</expected>" if "<input>" in last else f"Mind {SECRET}."
    number = int(asked[1])
    if number % 20 == 19:
        return error(400, f"Too many tokens for the context window: {last}")
    is_taught = len(body["messages"]) > 2 or SECRET in body["messages"][0]["content"]
    return label(parity(number)) if is_taught else f"even, says {last}"


@pytest.fixture
def private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CODE)
    rows = (
        {"id": f"{SECRET}{n}", "input": f"ticket #{n}# {SECRET}", "expected": parity(n)}
        | {"group": f"{SECRET}{n}", "tags": [SECRET]}
        for n in range(60)
    )
    return ["--dataset", write_rows(tmp_path, rows), "--private", "--repeats", 1]


def test_no_command_page_or_file_shows_a_private_row(private, serve):
    server, failing = serve(quoting), serve(lambda body: error(401, json.dumps(body)))
    on_server = [*private, *flags(server)]
    searches = ["optimize", *on_server, "--algo", "bootstrap,gepa,race", "--budget", 60]
    files = ["--junit", "out/junit.xml", "--summary", "out/summary.md", "--save", "out/saved.json"]
    commands = [
        ["benchmark", *private, *flags(failing)],
        ["benchmark", *on_server, "--grader", "mine.py:quoting"],
        ["benchmark", *on_server, "--program", "mine.py:Quoting"],
        ["optimize", *on_server, "--program", "mine.py:echo", "--algo", "bootstrap"],
        ["compare", *on_server, "--techniques", "retrieved-few-shot"],
        ["datasets", "show", *private[1:3]],
        searches,
        ["check", "--against", "latest", *files],
        ["check", "--against", "latest", "--technique", "direct", *files[:4]],
        ["runs"],
        ["leaderboard"],
    ]
    done = [cli(*command, *form) for command in commands for form in ([], ["--json"])]
    assert [each.code for each in done[::2]] == [2, 2, 2, 0, 0, 0, 0, 0, 1, 0, 0]
    texts = []
    with TestClient(create_app(), base_url="http://127.0.0.1") as page:
        texts += [page.get(path).text for path in ("/", "/runs", "/leaderboard")]
        for run in promptlift.runs():
            done += [cli("runs", "show", run.run_id, *form) for form in ([], ["--json"])]
            done.append(cli("report", run.run_id, "--out", f"out/{run.run_id}.html"))
            texts += [run.model_dump_json(), str(dict(run)), run._repr_html_()]
            if run.winner:
                texts += [run.to_pandas().to_csv(), str(promptlift.worst_rows(run))]
            for arm in run.results:
                out = ["--arm", arm.name, "--out", f"out/{run.run_id}/{arm.name}"]
                done += [cli("export", run.run_id, "--to", form, *out) for form in FORMS]
            for tail in ("", "/rows", "/rows/0", "/rows.csv", "/export", "/report.html"):
                texts.append(page.get(f"/runs/{run.run_id}{tail}").text)
    texts += [each.out + each.err for each in done]
    texts += [path.read_text() for path in Path("out").rglob("*") if path.is_file()]
    assert [text[:2000] for text in texts if SECRET in text] == []
    assert SECRET in str(promptlift.load_run().program("bootstrap").program)
