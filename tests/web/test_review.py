"""Verdicts on a judged run, and corrections of suspect gold."""

import json
import re

import judges
import pytest
from toy import on, ticket, write_rows
from visitor import alert, ended, entries, filled, start, upload, words

import promptlift


def wordy(number, prompt):
    return f"It is fact {number}." if number % 2 else "Nobody knows" + ", truly" * (prompt == "New")


def test_verdicts_are_blind_and_correct_the_figures_at_the_end(client, serve, tmp_path):
    def lenient(body):
        return judges.ruling(judges.part(body, "reply") != "Nobody knows", "Its own reason.")

    server = serve(judges.script(wordy, lenient))
    key = upload(client, judges.questions(tmp_path, 12).read_text(), "rows.jsonl")
    form = entries(client.get(f"/new/{key}")) | filled(client, server, dataset=key, kind="compare")
    form |= {"prompt_text": "Old", "rival_text": "New", "rubric": "It states\r\nthe fact."}
    run = ended(client, start(client, form))
    assert [arm.quality.value for arm in run.results] == [0.5, 1]
    assert "use the run's Review tab" in words(client.get("/runs/latest"))
    assert entries(client.get("/runs/latest/edit"))["rubric"] == ["It states\nthe fact."]

    page = client.get("/runs/latest/review")
    for number in range(1, 10):
        assert f"Reply {number} of 9" in words(page)
        assert not re.search("baseline|Its own reason", page.text)
        assert promptlift.load_run().judge.agreement is None
        verdict = "fail" if "Nobody" in page.text else "pass"
        given = {"reply": entries(page)["reply"], "verdict": verdict}
        page = client.post("/runs/latest/review", data=given)
    assert "Agreement 0.67" in words(page)
    assert re.search(r"prompt 1.000 .* 0.500 within noise", words(page))
    assert "The judge against people" in words(client.get("/runs/latest/report.html"))


def test_a_private_run_is_not_reviewed(client, serve, tmp_path):
    options = {"judge": "correct", "private": True, "repeats": 1, **on(serve(judges.script()))}
    promptlift.benchmark(judges.questions(tmp_path, 2), **options)
    assert "private" in alert(client.get("/runs/latest/review"))
    assert "Review" not in words(client.get("/runs/latest")).partition("Export")[0]


@pytest.fixture
def rows(serve, tmp_path):
    """Of a run that doubts the gold of tickets 2 and 3."""
    rows = [{"input": f"ticket #{n}#", "label": n % 2, "split": "test"} for n in range(10)]
    rows[2]["label"], rows[3]["label"] = 1, 0
    model = on(serve(lambda body: str(ticket(body) % 2)))
    promptlift.compare(write_rows(tmp_path, rows), prompt_text=["A", "B"], repeats=1, **model)
    return rows


def test_the_file_is_downloaded_with_the_chosen_corrections_alone(client, rows, tmp_path):
    at = {each.input: each.position for each in promptlift.load_run().doubtful_gold}
    assert "No gold is changed" in alert(client.post("/runs/latest/gold"))
    chosen = {f"gold-{at['ticket #2#']}": "suggested", f"gold-{at['ticket #3#']}": "kept"}
    corrected = client.post("/runs/latest/gold", data=chosen)
    rows[2]["label"] = 0
    assert list(map(json.loads, corrected.text.splitlines())) == rows

    write_rows(tmp_path, rows[::-1])
    typed = {f"other-{at['ticket #3#']}": "=1"}
    assert "has changed since the run" in alert(client.post("/runs/latest/gold", data=typed))
    listed = client.post("/runs/latest/gold", data=typed | {"download": "list"})
    assert '"ticket #3#","0","\'=1"' in listed.text
