"""Reading runs, comparing them, and taking them away."""

import csv
import io
import re
import zipfile
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import completion
from toy import cli, label, on, parity, parity_file, teachable, ticket, write_rows
from visitor import alert, words

import promptlift
from promptlift.export import FORMS, export_files
from promptlift.report.axis import Axis


def numbers(page):
    return sorted(map(int, re.findall(r"ticket #(\d+)#", page.text)))


@pytest.fixture
def run(serve, tmp_path):
    """Of tickets 60 to 119, the old prompt gets the even ones right, and the new all but two."""
    flips = count()

    def script(body):
        number = ticket(body)
        if body["messages"][0]["content"] == "Old":
            return "even"
        if number == 61:
            return ("even", "odd")[next(flips) % 2]
        return "odd" if number == 60 else parity(number)

    options = {"prompt_text": ["Old", "New"], "repeats": 2, "concurrency": 1}
    return promptlift.compare(parity_file(tmp_path), **options, **on(serve(script)))


def test_the_first_page_lists_runs_from_elsewhere(client, run):
    assert f'href="/runs/{run.run_id}"' in client.get("/").text


def test_the_result_leads_with_the_verdict(client, run):
    page = words(client.get(f"/runs/{run.run_id}"))
    assert page.index(run.conclusion) < page.index("Arms")
    assert "Gain +0.475" in page
    assert "Rows fixed / broken 30 / 1" in page
    assert "pass^2" in page
    assert "better 0.99 0.97 0 15 65.00" in page
    assert "even odd even 58 2 odd 1 59" in page
    assert f"version {run.dataset.content_hash}" in page


def test_bars_start_at_zero_and_the_prompt_is_a_diff(client, run):
    page = client.get("/runs/latest").text
    assert '<rect class="fill" y="3" width="50.00%"' in page
    assert '<rect class="fill" y="3" width="97.50%"' in page
    assert (
        '<del dir="auto"><bdi>system:</bdi> Old</del>\n<ins dir="auto"><bdi>system:</bdi> New'
        in page
    )


@given(st.lists(st.integers(-(10**7), 10**7).map(lambda n: n / 1000), min_size=1))
def test_an_axis_holds_zero_and_every_value(values):
    axis = Axis.over(values)
    assert 0 in axis.ticks
    assert len(axis.ticks) <= 8
    assert all(-1e-9 <= axis.share(value) <= 1 + 1e-9 for value in values)


def test_rows_are_filtered_and_paged(client, run):
    for show, expected in {
        "all": list(range(60, 120)),
        "fixed": list(range(61, 120, 2)),
        "broken": [60],
        "failed": [60, 61],
        "unstable": [61],
    }.items():
        page, seen = client.get("/runs/latest/rows", params={"show": show}), []
        while True:
            seen += numbers(page)
            if not (link := re.search(r'rel="next" href="([^"]*)"', page.text)):
                break
            page = client.get("/runs/latest/rows" + link[1].replace("&amp;", "&"))
        assert sorted(seen) == expected


def test_a_row_shows_each_reply_its_reason_and_the_messages(client, run):
    listed = client.get("/runs/latest/rows?show=unstable").text
    page = words(client.get(re.search(r'href="(/runs/[^"]*/rows/\d+)', listed)[1]))
    assert "Input ticket #61# Gold odd baseline 0.00 Repeats 1, 2 even" in page
    assert 'Repeat 1 0.00 even Expected "odd"' in page
    assert "system New user ticket #61# reply (stop) odd" in page


def test_a_wrong_address_is_explained(client, run):
    for address, message in {
        "/runs/none": "There is no run 'none'.",
        "/runs/latest?arm=none": "has no arm",
        "/runs/latest/rows?show=none": "no filter",
        "/runs/latest/rows?page=x": "page: ",
        "/runs/latest/rows/60": "has no row",
        "/runs/latest/export/none.zip": "Unknown form",
        "/compare": "exactly two",
        f"/compare?run=latest&run={run.run_id}": "exactly two",
    }.items():
        response = client.get(address)
        assert response.is_client_error
        assert message in alert(response)


def test_a_crash_is_a_page_that_quotes_nothing(client, monkeypatch):
    monkeypatch.setattr("promptlift.web.reading.rankings", lambda store: {}["a private row"])
    response = client.get("/leaderboard")
    assert "could not do that (KeyError)" in alert(response)
    assert "private row" not in response.text
    assert "Content-Security-Policy" in response.headers


def test_a_row_leads_on_within_its_filter(client, run):
    links = re.findall(
        r'/rows/(\d+)\?show=failed"', client.get("/runs/latest/rows?show=failed").text
    )
    first = client.get(f"/runs/latest/rows/{links[0]}?show=failed").text
    assert re.findall(r'rel="(\w+)" href="(\d+)\?show=failed"', first) == [("next", links[1])]
    assert f'"/runs/{run.run_id}/rows?show=failed&amp;page=1"' in first


def test_a_chosen_arm_has_its_own_verdict_and_export(client, serve, tmp_path):
    says = {"Old": lambda n: "even", "Good": parity, "Bad": lambda n: parity(n + 1)}
    server = serve(lambda body: says[body["messages"][0]["content"]](ticket(body)))
    run = promptlift.compare(
        parity_file(tmp_path, 60), prompt_text=[*says], repeats=1, **on(server)
    )
    page = client.get("/runs/latest?arm=prompt-2")
    assert "prompt-2 is worse than the baseline: 0.000 against 0.500." in words(page)
    assert 'class="card verdict bad"' in page.text
    assert run.conclusion not in words(page)
    assert f'href="/runs/{run.run_id}/export?arm=prompt-2"' in page.text
    archive = client.get("/runs/latest/export/text.zip?arm=prompt-2")
    assert "-prompt-2-text.zip" in archive.headers["Content-Disposition"]


def test_runs_on_other_columns_say_so(client, serve, tmp_path):
    rows = write_rows(tmp_path, [{"a": f"a{n}", "b": f"b{n}", "label": n % 2} for n in range(6)])
    options = {"repeats": 1, **on(serve(lambda body: "1"))}
    runs = [promptlift.benchmark(rows, input=name, **options).run_id for name in "ab"]
    page = words(client.get("/compare", params={"run": runs}))
    assert "other input columns: a in the older, and b in the newer" in page


def test_two_runs_are_compared_on_the_rows_that_they_share(client, run, serve, tmp_path):
    model = on(serve(lambda body: "odd"))
    later = promptlift.benchmark(parity_file(tmp_path), prompt_text="Guess.", **model)
    assert later.n == 120
    both = {"run": [later.run_id, run.run_id]}
    verdict = "The newer run is worse than the older: 0.500 against 0.975 on 60 shared rows."
    assert verdict in words(client.get("/compare", params=both))
    assert numbers(client.get("/compare", params=both | {"show": "fixed"})) == [61]


def test_runs_on_other_rows_or_graders_get_no_verdict(client, run, serve, tmp_path):
    model = on(serve(lambda body: label("odd")))
    others = {
        "no row in common": promptlift.benchmark("entity-extraction", repeats=1, **model),
        "graded differently": promptlift.benchmark(
            parity_file(tmp_path), grader="exact_match", repeats=1, **model
        ),
    }
    for reason, other in others.items():
        assert reason in words(client.get("/compare", params={"run": [run.run_id, other.run_id]}))


def test_the_leaderboard_ranks_the_arms(client, run):
    page = words(client.get("/leaderboard"))
    assert re.search(r"saturated .* 1 prompt scripted 0\.975 .* 2 baseline scripted 0\.500", page)


def test_the_score_by_wording_is_shown(client, serve):
    model = on(serve(lambda body: label("billing")))
    promptlift.benchmark("support-classification", paraphrases=True, limit=20, repeats=1, **model)
    page = words(client.get("/runs/latest"))
    assert "wording 5 (4)" in page
    assert re.search(r"By tag borderline \(\d+\)", page)


def test_a_download_is_the_export(client, run):
    for form in FORMS:
        download = client.get(f"/runs/latest/export/{form}.zip", params={"arm": "baseline"})
        with zipfile.ZipFile(io.BytesIO(download.content)) as archive:
            files = {name: archive.read(name).decode() for name in archive.namelist()}
        assert files == export_files(run, form, "baseline").files


def test_a_run_with_its_own_grader_is_exported(client, serve, tmp_path):
    grader = tmp_path / "mine.py"
    grader.write_text("def mine(output, expected):\n    return expected in output\n")
    options = {"grader": f"{grader}:mine", "repeats": 1, **on(serve(teachable))}
    promptlift.benchmark(parity_file(tmp_path, 4), prompt_text="Say.", **options)
    for form in ("text", "messages", "python"):
        assert client.get(f"/runs/latest/export/{form}.zip").is_success
    assert "lacks the grader mine.py:mine" in words(client.get("/runs/latest/edit"))


def test_a_form_that_cannot_hold_the_program_says_so(client, serve, tmp_path):
    options = {"technique": "retrieved-few-shot", "repeats": 1, **on(serve(teachable))}
    promptlift.benchmark(parity_file(tmp_path), **options)
    assert "cannot hold" in words(client.get("/runs/latest/export?form=text"))
    assert "retrieved-few-shot as python" in words(client.get("/runs/latest/export"))


def test_the_csv_holds_every_reply_and_no_formula(client, serve, tmp_path):
    inputs = ["=1+1", "@SUM(A1)", " +cmd", "-5", 'naïve, "quoted"\nline']
    rows = write_rows(tmp_path, [{"input": text, "expected": "x"} for text in inputs])
    promptlift.benchmark(rows, prompt_text="Go", repeats=2, **on(serve(lambda body: "-2+3")))
    text = client.get("/runs/latest/rows.csv").content.decode("utf-8-sig")
    lines = list(csv.DictReader(io.StringIO(text)))
    assert [line["reply"] for line in lines] == ["'-2+3"] * 10
    assert {re.sub("' ", "'", line["input"]) for line in lines} == {
        *("'=1+1", "'@SUM(A1)", "'+cmd"),
        *inputs[3:],
    }


def test_the_csv_holds_a_cut_off_reply_whole_with_its_cost(client, serve, tmp_path):
    server = serve(lambda body: completion("Well, " * 500, "length"))
    promptlift.benchmark(parity_file(tmp_path, 2), repeats=1, price="1,1", **on(server))
    line = next(csv.DictReader(io.StringIO(client.get("/runs/latest/rows.csv").text)))
    assert (line["reply"], line["error"]) == ("Well, " * 500, "cut off")
    assert (line["tokens"], float(line["cost"])) == ("15", 15 / 1e6)
    assert line["group"]


def test_the_report_is_the_result_in_one_file(client, run, tmp_path):
    out = tmp_path / "new" / "report.html"
    assert cli("report", run.run_id, "--out", out).out == f"{out}\n"
    report = out.read_text(encoding="utf-8")
    assert report == client.get("/runs/latest/report.html").text
    assert run.conclusion in report
    assert "Provenance" in report
    assert re.findall(r'(?:href|src)="[^#]|<script|url\(', report) == []


def test_a_report_replaces_only_a_report(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("report").out == cli("report").out == f"{run.run_id}.html\n"
    rows = (tmp_path / "parity.jsonl").read_bytes()
    assert "is not a report" in cli("report", "--out", "parity.jsonl").err
    assert (tmp_path / "parity.jsonl").read_bytes() == rows


@pytest.mark.parametrize("private", [False, True])
def test_private_rows_and_gold_stay_out(client, serve, tmp_path, private):
    rows = [{"input": f"ticket #{n}#", "expected": f"secret-{parity(n)}"} for n in range(60)]

    def script(body):
        number = ticket(body)
        is_taught = number and number % 7 and len(body["messages"]) > 2
        return label(f"secret-{parity(number) if is_taught else 'even'}")

    options = {"private": private, "repeats": 1, **on(serve(script))}
    first = promptlift.benchmark(write_rows(tmp_path, rows), **options)
    run = promptlift.optimize(write_rows(tmp_path, rows), algo="bootstrap", budget=20, **options)
    assert run.winner == "bootstrap"
    paths = ["", "/rows", "/rows/0", "/rows.csv", "/report.html", "/export?form=dspy"]
    addresses = [f"/runs/latest{path}" for path in paths]
    for address in [*addresses, f"/compare?run={first.run_id}&run={run.run_id}"]:
        page = client.get(address).text
        assert ("ticket #" in page, "secret-" in page) == (not private, not private), address
    assert client.get("/runs/latest/export/dspy.zip").is_success != private
