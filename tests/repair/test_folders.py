"""A user's own projects, as a folder."""

import pytest

from promptlift import load_dataset
from promptlift.errors import PromptliftError

SOUND = 'def double(n):\n    """As in ```double(2)```."""\n    return 2 * n\n'
TESTS = """\
import unittest
from maths.twice import double

def test_zero():
    assert double(0) == 0

class Doubling(unittest.TestCase):
    def setUp(self):
        self.three = 3

    def test_three(self):
        self.assertEqual(double(self.three), 6)

class TestPlain:
    def test_one(self):
        assert double(1) == 2
"""
PROJECT = {
    "issue.md": "Doubling is wrong:\n```\ndouble(3)\n```",
    "src/maths/__init__.py": "",
    "src/maths/twice.py": SOUND.replace("2 * n", "n * n"),
    "tests/test_twice.py": TESTS,
    "fix/src/maths/twice.py": SOUND,
    "venv/pyvenv.cfg": "",
    "venv/lib/test_other.py": "def test_other(): assert False",
}


def write(folder, files):
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    return folder


def test_a_folder_of_projects_is_a_repair_task(tmp_path):
    for name in ("maths/one", "maths/two", "other"):
        write(tmp_path / name, PROJECT | {"issue.md": f"{name}. {PROJECT['issue.md']}"})
    dataset = load_dataset(tmp_path)
    places = [(row.id, row.group) for row in dataset]
    assert places == [("maths/one", "maths"), ("maths/two", "maths"), ("other", "other")]
    assert (dataset.task.technique, dataset.headline) == ("repair", "project_tests")
    assert dataset.summary()["problems"] == [] and not dataset.about.public
    row = dataset.examples[0]
    assert row.grader_options["fail_to_pass"] == [
        "tests/test_twice.py::Doubling::test_three",
        "tests/test_twice.py::TestPlain::test_one",
    ]
    assert "2 * n" not in row.input
    assert dataset.assess(row, row.expected).quality == 1


def test_a_task_file_may_name_the_folder_and_the_fix_is_optional(tmp_path):
    write(tmp_path / "bugs/one", PROJECT | {"fix/src/maths/twice.py": None})
    write(tmp_path, {"task.yaml": "rows: bugs\ninstruction: Mend it."})
    dataset = load_dataset(tmp_path / "task.yaml")
    assert (dataset.task.instruction, dataset.task.paraphrases) == ("Mend it.", [])
    assert [row.expected for row in dataset.scored] == [None]


def test_a_wrong_fix_is_found_by_the_slow_check_only(tmp_path):
    dataset = load_dataset(write(tmp_path, PROJECT | {"fix/src/maths/twice.py": "double = abs"}))
    assert "scores below 1" not in str(dataset.problems)
    assert "scores below 1" in str(dataset.summary()["problems"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"issue.md": None}, "no project in it has an issue.md"),
        ({"tests/test_twice.py": None}, "one: .* no test file"),
        ({"tests/test_twice.py": "def test_a(:"}, "test_twice.py does not parse"),
        ({"src/maths/twice.py": SOUND}, "none of its 3 tests fails"),
        ({"tests/test_twice.py": f"import pytest\n{TESTS}"}, "No module named 'pytest'"),
        ({"tests/test_twice.py": "def test_a(tmp_path): pass"}, "no fixtures"),
        ({"big.py": "#" * 200_001}, "over the limit of 200,000 characters"),
    ],
)
def test_a_project_that_cannot_be_graded_is_refused_with_the_cause(tmp_path, change, cause):
    write(tmp_path / "one", PROJECT | change)
    with pytest.raises(PromptliftError, match=cause):
        load_dataset(tmp_path)
