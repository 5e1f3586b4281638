"""An edit to what a grader imports changes its scores' meaning, and any other edit does not."""

import sys

import pytest
from toy import cli, flags, label, parity, parity_file, ticket

import promptlift

HELPERS = """
import json
LEAST = 1
def clean(text):
    return text[LEAST:]
def prompt():
    return "Classify."
"""
USES = {
    "from": ("from marking.helpers import clean", "clean"),
    "renamed": ("from marking.helpers import clean as tidy", "tidy"),
    "module": ("import marking.helpers", "marking.helpers.clean"),
    "alias": ("import marking.helpers as h", "h.clean"),
    "submodule": ("from marking import helpers", "helpers.clean"),
    "passed on": ("from marking import clean", "clean"),
    "star": ("from marking.helpers import *", "clean"),
    "guarded": ("try:\n    from marking import clean\nexcept ImportError:\n    pass", "clean"),
    "by a helper": ("import marking\ndef own(text):\n    return marking.clean(text)", "own"),
    "lazily": ("def own(x):\n    from marking import clean\n    return clean(x)", "own"),
}


@pytest.fixture
def helpers(tmp_path):
    (package := tmp_path / "marking").mkdir()
    (package / "__init__.py").write_text("from .helpers import clean\n")
    (package / "helpers.py").write_text(HELPERS)
    yield package / "helpers.py"
    for name in ("marking", "marking.helpers"):
        sys.modules.pop(name, None)


def grader_file(folder, use, mark=""):
    imports, call = USES[use]
    body = f"def same(output, expected):\n    return {call}(expected) in output\n"
    (file := folder / "metric.py").write_text(f"import promptlift\n{imports}\n{mark}\n{body}")
    return file


@pytest.mark.parametrize("mark", ["", "@promptlift.grader"])
@pytest.mark.parametrize("use", USES)
def test_only_what_the_grader_uses_counts(tmp_path, helpers, use, mark):
    rows, file = parity_file(tmp_path, 20), grader_file(tmp_path, use, mark)

    def version(text):
        helpers.write_text(text)
        return promptlift.load_dataset(rows, metric=f"{file}:same").grading_hash

    first = version(HELPERS)
    assert version(HELPERS.replace("Classify.", "Sort.") + "# A remark.") == first
    assert version(HELPERS.replace("LEAST = 1", "LEAST = 2")) != first


def test_a_check_is_refused_after_such_an_edit(tmp_path, helpers, serve):
    server, reference = serve(lambda body: label(parity(ticket(body)))), tmp_path / "then.json"
    metric = f"{grader_file(tmp_path, 'from')}:same"
    check = ("check", "--dataset", parity_file(tmp_path, 20), "--metric", metric, *flags(server))
    assert cli(*check, "--repeats", 1, "--floor", 0, "--save", reference).code == 0
    helpers.write_text(HELPERS.replace("text[LEAST:]", "''"))
    done = cli(*check, "--against", reference)
    assert done.code == 2 and "graded differently" in done.err
