"""The manual's examples run, its commands exist, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from toy import cli

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.mark.parametrize(
    ("page", "written"),
    [("tutorial.md", "winner/program.yaml"), ("extending.md", "two-demos.yaml")],
)
def test_a_walk_through_runs_as_written(page, written, tmp_path, serve):
    ollama = serve(lambda body: '{"people": [], "places": []}' if "format" in body else "billing")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"OLLAMA_HOST": ollama.host, "PATH": path}
    for language, code in BLOCK.findall((ROOT / "docs" / page).read_text(encoding="utf-8")):
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr
    assert (tmp_path / written).exists()
    assert ollama.requests


@each_page
def test_every_command_and_flag_exists(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for _, code in BLOCK.findall(text):
        for line in re.findall(r"(?:^|bin/)promptlift (.*)", code, re.MULTILINE):
            words = shlex.split(line, comments=True)
            shown = cli(*words[: 2 if words[1:2] == ["show"] else 1], "--help")
            assert shown.code == 0, line
            assert {word for word in words if word.startswith("--")} <= set(
                re.findall(r"--[\w-]+", shown.out)
            )


@each_page
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]
