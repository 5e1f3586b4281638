"""The manual's examples run, its commands exist, and its links lead somewhere."""

import csv
import inspect
import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer
from judges import is_judged, part, ruling
from scripted import Raw, completion
from toy import on

import promptlift
from promptlift.cli.commands import app

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.fixture
def server(serve):
    """It stands in for Ollama and for OpenAI. Each test gives it a script."""
    return serve(None)


@pytest.fixture
def follow(server, tmp_path, monkeypatch):
    """Runs a text's blocks in order, the Python ones in one session, and gives what they print."""
    monkeypatch.chdir(tmp_path)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "OLLAMA_HOST": server.host,
        "OPENAI_API_BASE": server.url,
        "OPENAI_API_KEY": "scripted",
        "DSPY_CACHEDIR": str(tmp_path / "dspy-cache"),
    }

    def run(text):
        steps = (
            code if language == "python" else f"subprocess.run(['sh', '-ec', {code!r}], check=True)"
            for language, code in BLOCK.findall(text)
            if language in ("python", "sh")
        )
        Path("reader.py").write_text("\n".join(["import subprocess", *steps]), encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-u", "reader.py"], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def runs_in_order():
    return promptlift.runs()[::-1]


@cache
def teams():
    return {row.input: row.expected for row in promptlift.load_dataset("support-classification")}


def ticket_in(body):
    """The bundled ticket that a request asks about, if any."""
    return next((each for each in teams() if each in body["messages"][-1]["content"]), None)


def has_demos(body):
    return len(body["messages"]) > 2


def test_improve_a_prompt(follow, server):
    server.script = lambda body: teams().get(ticket_in(body), "") if has_demos(body) else "billing"
    printed = follow(text_of("how-to/improve-a-prompt.md"))
    measured, searched, again = runs_in_order()
    assert measured.arm().quality.value == 0.25
    assert (searched.arm().verdict, searched.arm().quality.value) == ("better", 1)
    assert (again.calls, again.conclusion) == (0, searched.conclusion)
    assert "race 1.0 better" in printed
    *exported, _ = json.loads(Path("winner/messages.json").read_text(encoding="utf-8"))
    assert exported == server.requests[-1]["messages"][:-1]


def triage(body):
    """It passes a ticket on as the request, and routes that rightly once it is shown a demo."""
    if "input" in body:
        return in_responses_api(triage, body)
    system, ticket = body["messages"][0]["content"], ticket_in(body)
    if system.startswith("Is this ticket"):
        return teams()[ticket]
    if "<label>" not in system:
        return f"<request>{ticket}</request>"
    return f"<label>{teams().get(ticket, 'billing') if has_demos(body) else 'account'}</label>"


def in_responses_api(script, body):
    """A `dspy.LM` asks OpenAI by that API."""
    texts = [body.get("instructions"), *(turn["content"][0]["text"] for turn in body["input"])]
    reply = script({"messages": [{"content": text} for text in texts if text]})
    message = {"type": "message", "content": [{"type": "output_text", "text": reply}]}
    return Raw(body={"status": "completed", "output": [message]})


def test_optimize_a_dspy_program(follow, server):
    server.script = triage
    printed = follow(text_of("how-to/optimize-a-dspy-program.md"))
    runs = runs_in_order()
    assert [(run.winner, run.arm().quality.value) for run in runs] == [
        ("bootstrap", 1),
        ("bootstrap", 1),
        ("BootstrapFewShot", 1),
        ("baseline", 1),
    ]
    assert printed.splitlines().count("billing") == 2  # From the winner, and from its export.
    assert json.loads(Path("from-the-command-line/program.json").read_bytes())["route"]["demos"]


def summaries(body):
    """The new prompt only pads its replies, and the judge falls for that."""
    if is_judged(body):
        return ruling("at length" in part(body, "reply"))
    is_new = "Keep every name" in body["messages"][0]["content"]
    return "Something happened, told at length." if is_new else "Something happened."


def pass_every_reply(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        lines = [line | {"verdict": "pass"} for line in csv.DictReader(text)]
    with file.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows([lines[0], *map(dict.values, lines)])


def test_judge_open_answers(follow, server):
    server.script = summaries
    before, after = text_of("how-to/judge-open-answers.md").split("Give your own verdicts\n")
    assert "unchecked" in follow(before)
    assert promptlift.load_run().winner == "new"
    pass_every_reply(Path("verdicts.csv"))
    follow(after)
    corrected, tuned, again = runs_in_order()
    assert tuned.arm("baseline").quality.value == 0.5
    assert (corrected.winner, corrected.judge.agreement.agreement.value) == ("baseline", 0.5)
    assert again.judge.model.name == "openai/gpt-4o"


def knows_the_named_teams(body):
    team = teams()[ticket_in(body)]
    return team if team in body["messages"][0]["content"] else "billing"


def test_gate_a_build(follow, server):
    server.script = knows_the_named_teams
    assert "The check exited with 1." in follow(text_of("how-to/gate-a-build.md"))
    assert len(server.requests) == 4 * 100 * 3
    reference = Path("reference.json").read_text(encoding="utf-8")
    assert not any(ticket in reference for ticket in teams())
    report = ElementTree.parse("junit.xml")
    assert report.findall(".//testcase") and not report.findall(".//failure")
    assert Path("summary.md").read_text(encoding="utf-8")


def billed_by_length(body):
    return completion(knows_the_named_teams(body), usage=(len(str(body["messages"])) // 4, 1))


def test_cut_the_bill(follow, server):
    server.script = billed_by_length
    printed = follow(text_of("how-to/cut-the-bill.md"))
    plan = promptlift.estimate("optimize", "support-classification", goal="cheaper", **on(server))
    assert plan.n < plan.fewest_rows and str(plan.fewest_rows) in printed
    shortened, stepped_down = runs_in_order()
    assert (shortened.arm().verdict, stepped_down.arm().verdict) == ("no worse", "no worse")
    costs = [arm.cost_per_1000 for arm in (stepped_down.arm(), *shortened.results[::-1])]
    assert costs == sorted(set(costs))
    system, _ = json.loads(Path("cheaper/messages.json").read_bytes())
    assert system["content"].startswith("Route the ticket") and "offices" not in system["content"]
    assert "gpt-4o-mini" in Path("cheaper/messages.md").read_text(encoding="utf-8")


def test_extending(follow, server):
    server.script = lambda body: '{"people": [], "places": []}'
    follow(text_of("extending.md"))
    measured, compared, preset, own = runs_in_order()
    assert measured.dataset.headline == "names_everyone"
    assert promptlift.worst_rows(measured)[0][1].reason.startswith("Missing: ")
    assert list(compared.arm("quote-first").program.stages) == ["quotes", "answer"]
    assert len(preset.results[1].program.answering.demos) == 2
    assert own.arm("AskForCare").program.answering.instruction.endswith("Copy each name exactly.")


def test_every_how_to_is_followed_here():
    for page in ROOT.glob("docs/how-to/*.md"):
        assert f"test_{page.stem.replace('-', '_')}" in globals()


def parameters_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name for each in parameters if each.kind is not each.VAR_KEYWORD}


@cache
def reference():
    """The text under each heading of the reference, by the heading's anchor."""
    sections = re.findall(r"^#+ (.*)\n((?:(?!#).*\n)*)", text_of("reference.md"), re.MULTILINE)
    return {anchor_of(heading): text for heading, text in sections}


def listed_in(section):
    """The names in the first column of a section's tables."""
    cells = re.findall(r"^\| (.*?) \|", reference()[section], re.MULTILINE)
    return set(re.findall(r"`(\w+)", "".join(cells)))


@pytest.mark.parametrize("name", promptlift.__all__)
def test_the_reference_lists_every_public_name_with_just_its_keywords(name):
    public, listed = getattr(promptlift, name), listed_in(name.lower())
    if inspect.isfunction(public):
        shared = re.findall(r"\(#([\w-]+-keywords)\)", reference()[name])
        taken = parameters_of(public)
        if name == "load_dataset":  # It hands these on as `**options`.
            taken |= {"grader", "schema", "sheet", "header_row"}
        assert listed.union(*map(listed_in, shared)) == taken
    elif not issubclass(public, Exception):
        assert parameters_of(public) <= listed


def flags_of(command):
    return {"--help"}.union(*(each.opts + each.secondary_opts for each in command.params))


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


@cache
def commands():
    """The flags of each command, by its name, such as `runs show`."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        found[name] = flags_of(command)
        for second, inner in getattr(command, "commands", {}).items():
            found[f"{name} {second}"] = flags_of(inner)
    return found


@each_page
def test_every_command_and_flag_exists(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    spans = re.findall(r"`([^`]+)`", BLOCK.sub("", text))
    typed = [code for language, code in BLOCK.findall(text) if language in ("sh", "")]
    scripts = ROOT.glob("benchmarks/**/*.py") if "benchmarks" in text else ()
    known = set().union(*commands().values(), *(flags_in(each.read_text()) for each in scripts))
    for line in [*spans, *"".join(typed).splitlines()]:
        call = re.search(r"(?:^|bin/)promptlift ([a-z][\w-]*(?: show)?)([^|&#]*)", line)
        named = call or re.fullmatch(r"([a-z][\w-]*(?: show)?)( .*)", line, re.DOTALL)
        if call or (named and named[1] in commands()):
            assert named[1] in commands(), line
            assert flags_in(named[2]) <= commands()[named[1]], line
        elif line.startswith("--"):
            assert flags_in(line) <= known, line


@each_page
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in list(map(anchor_of, headings)), f"{target}#{anchor}"
