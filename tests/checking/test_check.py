import json
import re
from xml.etree import ElementTree

import pytest
from scripted import error
from toy import HINT, cli, flags, label, on, parity, parity_file, teachable, ticket, write_rows

import promptlift


def right_but_for(wrong):
    return lambda body: label(parity(ticket(body) + (ticket(body) in wrong)))


@pytest.fixture
def server(serve):
    return serve(right_but_for([]))


@pytest.fixture
def rows(tmp_path):
    return parity_file(tmp_path, 60)


@pytest.fixture
def saved(rows, server):
    run = promptlift.benchmark(rows, repeats=1, temperature=0.5, max_tokens=50, **on(server))
    server.measured, server.requests = server.requests, []
    return run


def test_it_sends_the_runs_own_requests_again_past_the_cache(saved, server):
    done = cli("check", "--against", saved.run_id, "--json")
    assert (done.code, done.json["passed"], done.json["verdict"]) == (0, True, "within noise")
    assert (done.json["calls"], done.json["cached"]) == (60, 0)
    assert sorted(server.requests, key=ticket) == sorted(server.measured, key=ticket)


def test_drift_fails_every_time_and_noise_does_not(saved, server):
    server.script = right_but_for([3, 4])
    assert cli("check", "--against", "latest").code == 0
    server.script = right_but_for(range(20))
    for _ in range(2):
        done = cli("check", "--against", "latest", "--json")
        assert (done.code, done.json["verdict"]) == (1, "worse")
        assert done.json["gain"]["value"] == pytest.approx(-1 / 3)
    assert promptlift.load_run().run_id == saved.run_id
    assert promptlift.load_run(done.json["run_id"]).n == 60


@pytest.mark.parametrize(("floor", "code"), [(0, 0), (0.9, 0), (0.91, 1)])
def test_floor(rows, server, floor, code):
    server.script = right_but_for(range(6))
    assert cli("check", "--dataset", rows, "--floor", floor, *flags(server)).code == code


def test_both_criteria_must_hold(saved, server):
    server.script = right_but_for([1])
    result = promptlift.check(against=saved, floor=1)
    assert [(each.name, each.passed) for each in result.criteria] == [
        ("not worse", True),
        ("floor", False),
    ]
    assert not result.passed
    assert [(row.id, row.before, row.now) for row in result.regressions] == [("t1", 1, 0)]


def test_it_checks_the_winner_or_a_named_arm_on_the_runs_rows(rows, serve):
    server = serve(teachable)
    run = promptlift.optimize(rows, algo="bootstrap", repeats=1, limit=24, seed=5, **on(server))
    result = promptlift.check(against="latest")
    assert (result.passed, result.run.n) == (True, 24)
    assert result.run.arm().program == run.arm("bootstrap").program
    baseline = promptlift.check(against="latest", arm="baseline")
    assert baseline.run.arm().quality.value == run.arm("baseline").quality.value < 1
    assert promptlift.check(against="latest", technique="direct").comparison.verdict == "worse"


def test_typed_options_replace_the_runs_even_at_their_defaults(saved, server, serve):
    other = serve(right_but_for([]))
    done = cli(
        "check", "--against", "latest", "--repeats", 3, "--limit", 10, "--base-url", other.url
    )
    assert (done.code, len(other.requests), server.requests) == (0, 30, [])
    assert cli("check", "--against", "latest", "--model", "newer").code == 0
    assert {body["model"] for body in server.requests} == {"newer"}


def test_a_saved_file_needs_no_store_and_holds_no_row(tmp_path, rows, server, monkeypatch):
    file = tmp_path / "ci" / "reference.json"
    setting = ("check", "--dataset", rows, *flags(server))
    assert cli(*setting, "--floor", 0, "--repeats", 1, "--limit", 40, "--save", file).code == 0
    kept = file.read_text()
    assert not any(text in kept for text in ("ticket", "even", "t10"))
    monkeypatch.setenv("PROMPTLIFT_HOME", str(tmp_path / "elsewhere"))
    rows.write_text("".join(reversed(rows.read_text().splitlines(keepends=True))))
    done = cli(*setting, "--against", file, "--json")
    assert (done.code, done.json["calls"]) == (0, 40)
    server.script = right_but_for(range(30))
    done = cli(*setting, "--against", file, "--save", file)
    assert (done.code, file.read_text()) == (1, kept)
    assert "was not written" in done.out


@pytest.mark.parametrize("against", ["latest", "reference.json"])
def test_the_shared_rows_are_compared_after_others_change(saved, rows, server, tmp_path, against):
    if against != "latest":
        promptlift.check(against="latest", save=(against := tmp_path / against))
    added = json.dumps({"id": "new", "input": "ticket #99#", "expected": "odd"})
    text = (
        rows.read_text()
        .replace("#7#", "#77#")
        .replace('8#", "expected": "even', '8#", "expected": "odd', 1)
    )
    rows.write_text(f"{text}{added}\n".replace('"id": "t', '"id": "renamed'))
    server.requests = []
    result = promptlift.check(rows, against=against, **on(server))
    assert (result.passed, result.comparison.gain.value) == (True, 0)
    assert set(map(ticket, server.requests)) == set(range(60)) - {7, 8}
    assert any("58 of that run's 60 rows are the same" in note for note in result.run.notes)


def test_other_rows_or_other_grading_are_refused_before_any_call(saved, rows, server):
    done = cli("check", "--against", "latest", "--grader", "exact_match")
    assert (done.code, "graded differently" in done.err) == (2, True)
    rows.write_text(rows.read_text().replace("ticket", "case", 40))
    done = cli("check", "--against", "latest")
    assert (done.code, "only 20 of its 60" in done.err, server.requests) == (2, True, [])


def test_a_changed_grader_of_ones_own_is_refused(rows, server, tmp_path):
    file = tmp_path / "mine.py"
    code = "def mine(output, expected):\n    return float(expected in output)\n"
    file.write_text(code)
    promptlift.benchmark(rows, grader=f"{file}:mine", repeats=1, limit=8, **on(server))
    assert cli("check", "--against", "latest").code == 0
    file.write_text(code.replace("expected in output", "1"))
    done = cli("check", "--against", "latest")
    assert (done.code, "graded differently" in done.err) == (2, True)


@pytest.mark.parametrize(("groups", "fallen"), [(6, 5), (10, 5), (1, 1)])
def test_a_fall_fails_however_few_the_groups(tmp_path, server, groups, fallen):
    rows = (
        {"input": f"ticket #{n}#", "expected": parity(n), "doc": n // 10}
        for n in range(10 * groups)
    )
    options = {"input": "input", "group": "doc", "repeats": 1, **on(server)}
    assert promptlift.benchmark(write_rows(tmp_path, rows), **options).groups == groups
    server.script = right_but_for(range(10 * fallen))
    assert cli("check", "--against", "latest").code == 1


def test_a_check_that_cannot_fail_says_so(saved):
    assert "cannot fail" in cli("check", "--against", "latest", "--limit", 3).out
    assert "cannot fail" not in cli("check", "--against", "latest", "--limit", 4).out


def test_it_checks_the_prompt_file_as_it_is_now(rows, serve, tmp_path):
    server, prompt = serve(teachable), tmp_path / "prompt.txt"
    prompt.write_text(f"Even or odd? {HINT}")
    promptlift.benchmark(rows, prompt=prompt, repeats=1, limit=20, **on(server))
    done = cli("check", "--against", "latest")
    assert (done.code, "prompt.txt" in done.out) == (0, False)
    prompt.write_text("Even or odd?")
    done = cli("check", "--against", "latest")
    assert (done.code, "is checked as it is now" in done.out) == (1, True)
    prompt.unlink()
    done = cli("check", "--against", "latest")
    assert (done.code, "checks the copy" in done.out) == (0, True)


def test_a_prompt_may_come_to_name_another_column(tmp_path, server):
    rows = ({"body": f"ticket #{n}#", "tier": "gold", "label": parity(n)} for n in range(10))
    options = {"input": "body", "expected": "label", "repeats": 1, **on(server)}
    prompts = ["Even or odd?", "Even or odd, for a {{tier}} customer?"]
    for first, second in (prompts, prompts[::-1]):
        promptlift.benchmark(write_rows(tmp_path, rows := list(rows)), prompt_text=first, **options)
        result = promptlift.check(against="latest", prompt_text=second)
        assert (result.passed, result.run.n) == (True, 10)


def test_it_checks_a_modules_code_as_it_is_now(rows, serve, tmp_path):
    def script(body):
        number = int(re.search(r"ticket #(\d+)", body["messages"][-1]["content"])[1])
        answer = parity(number) if HINT in body["messages"][0]["content"] else "even"
        return f"<label>\n{answer}\n</label>"

    file = tmp_path / "sorter.py"
    file.write_text(
        f"import dspy\nsorter = dspy.Predict(dspy.Signature('input -> label', {HINT!r}))\n"
    )
    options = {"program": f"{file}:sorter", "repeats": 1, "limit": 20, **on(serve(script))}
    assert promptlift.benchmark(rows, **options).arm().quality.value == 1
    assert cli("check", "--against", "latest").code == 0
    file.write_text(file.read_text().replace(HINT, "Guess."))
    assert cli("check", "--against", "latest").code == 1


def test_the_query_tools_settings_and_price_are_inherited(rows, serve, tmp_path):
    server, tools = serve(right_but_for([])), tmp_path / "tools.json"
    tools.write_text(json.dumps([{"name": "look_up", "parameters": {"type": "object"}}]))
    options = {"base_url": f"{server.url}?deployment=new", "tools": tools, "param": {"top_p": 0.5}}
    options |= {"model": ["a", "b"], "price": ["1,1", "2,2"], "prompt_text": "Sort."}
    run = promptlift.compare(rows, repeats=1, limit=5, **options)
    measured, server.requests = [body for body in server.requests if body["model"] == "b"], []
    checked = promptlift.check(against="latest", arm=run.results[1].name).run.arm()
    assert sorted(server.requests, key=ticket) == sorted(measured, key=ticket)
    assert (checked.model, checked.cost_per_example) == (
        run.results[1].model,
        run.results[1].cost_per_example,
    )


def test_a_query_that_may_hold_a_key_must_be_given_again(rows, server):
    url = f"{server.url}?key=hunter2"
    promptlift.benchmark(rows, model="scripted", base_url=url, repeats=1, limit=8)
    done = cli("check", "--against", "latest")
    assert (done.code, "--base-url" in done.err, "hunter2" in done.err) == (2, True, False)
    assert cli("check", "--against", "latest", "--base-url", url).code == 0


@pytest.mark.parametrize("flag", ["--save", "--junit", "--summary"])
def test_a_file_of_another_kind_is_left_alone(saved, rows, server, flag):
    kept = rows.read_text()
    done = cli("check", "--against", "latest", flag, rows)
    assert (done.code, server.requests, rows.read_text()) == (2, [], kept)


def test_its_own_files_are_replaced_and_a_summary_is_added_to(saved, tmp_path):
    junit, summary, reference = (tmp_path / name for name in ("j.xml", "summary", "r.json"))
    summary.write_text("# Lint passed")
    for _ in range(2):
        files = ("--junit", junit, "--summary", summary, "--save", reference)
        assert cli("check", "--against", "latest", "--limit", 5, *files).code == 0
    assert summary.read_text("utf-8").startswith("# Lint passed\n\n## Check passed")
    assert summary.read_text("utf-8").count("## Check passed") == 2
    assert len(ElementTree.parse(junit).findall("testsuite")) == 1


def test_a_private_winners_demos_stay_out_of_every_output(rows, serve, tmp_path):
    options = {"algo": "bootstrap", "repeats": 1, "limit": 24, **on(serve(teachable))}
    assert promptlift.optimize(rows, private=True, **options).winner == "bootstrap"
    files = {
        "--junit": tmp_path / "j.xml",
        "--summary": tmp_path / "s.md",
        "--save": tmp_path / "r.json",
    }
    done = cli("check", "--against", "latest", "--json", *sum(files.items(), ()))
    assert done.json["passed"]
    for text in (done.out, done.err, *(file.read_text("utf-8") for file in files.values())):
        assert "ticket #" not in text and "ticket \\#" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--against RUN or --floor"),
        (["--floor", "85"], "from 0 to 1"),
        (["--floor", "nan"], "from 0 to 1"),
        (["--floor", "0.5"], "Add --dataset"),
        (["--against", "nothing"], "no run 'nothing'"),
        (["--against", "nothing.json"], "Cannot read nothing.json"),
        (["--against", "parity.jsonl"], "not a file that `check --save` wrote"),
        (["--against", "latest", "--arm", "other"], "no arm 'other'"),
        (["--against", "latest", "--junit", "."], "is a folder"),
    ],
)
def test_bad_usage_costs_nothing(saved, server, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    done = cli("check", *arguments)
    assert (done.code, server.requests) == (2, [])
    assert message in done.err


def test_an_incomplete_check_fails_with_no_verdict(saved, server, tmp_path):
    server.script = lambda body: error(503, "down", {"Retry-After": "86400"})
    junit = tmp_path / "junit.xml"
    done = cli("check", "--against", "latest", "--limit", 2, "--junit", junit, "--json")
    assert (done.code, done.json["status"], done.json["verdict"]) == (1, "incomplete", None)
    assert "resumes" not in done.err
    assert ElementTree.parse(junit).find("testsuite/testcase/error") is not None


@pytest.mark.parametrize("private", [False, True])
def test_reports_keep_text_as_text_and_private_rows_out(tmp_path, serve, private):
    server = serve(lambda body: "secret-gold")
    row = {"expected": "secret-gold", "graders": ["exact_match"]}
    rows = write_rows(tmp_path, ({"id": f"<b>|\x01{n}", "input": f"q{n}", **row} for n in range(9)))
    promptlift.benchmark(rows, task="Answer.", private=private, repeats=1, **on(server))
    server.script = lambda body: "![x](y) ]]> <script>\x00\uffff"
    junit, summary = tmp_path / "out" / "junit.xml", tmp_path / "out" / "summary.md"
    files = ("--junit", junit, "--summary", summary)
    done = cli("check", "--against", "latest", "--floor", 0, *files, "--json")
    suite = ElementTree.parse(junit).find("testsuite")
    assert (done.code, suite.get("tests"), suite.get("failures")) == (1, "2", "1")
    failure, page = suite.find("testcase/failure"), summary.read_text("utf-8")
    assert failure.get("message").startswith("Worse: 0.000")
    assert "| not worse | **fail** |" in page
    assert "<script>" not in page
    assert "![x]" not in page
    verdict = done.err.partition("Quality by")[2]  # Before it stands the task, with its labels.
    for report in (failure.text, page, verdict, json.dumps(done.json["regressions"])):
        assert ("secret-gold" in report) != private
