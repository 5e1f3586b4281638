"""A small Python project as text: a report, then each file in a named block. And its tests."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from promptlift.errors import PromptliftError
from promptlift.grading import sandbox
from promptlift.grading.fences import PYTHON_TAGS, Fence, find_fences
from promptlift.grading.graders.code import parse_python
from promptlift.text import lazy_pattern

TEST_SECONDS = 3
REPLY_FORM = "Give each file that you change in full, under its `File:` line, as above."
_HEADING = lazy_pattern(r"File: (.+\.py)")
_PATH = lazy_pattern(r"[\w./-]+\.py\b")
# A unittest.TestCase has debug(), which sets up, runs one test and raises what fails.
_METHOD_CALL = "{owner}({name!r}).debug() if hasattr({owner}, 'debug') else {owner}().{name}()"
_LABEL_CHARS = 300


def as_blocks(files: Mapping[str, str]) -> str:
    """Files as a row's input shows them, and as a reply gives them back."""
    blocks = []
    for path, source in files.items():
        mark = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
        blocks.append(f"File: {path}\n{mark}python\n{source.strip()}\n{mark}")
    return "\n\n".join(blocks)


def is_test_file(path: str) -> bool:
    return re.fullmatch(r"test_.*\.py|.*_test\.py", PurePosixPath(path).name) is not None


@dataclass
class Project:
    report: str
    files: dict[str, str]

    @classmethod
    def read(cls, text: str) -> Self:
        report, files = text, dict[str, str]()
        for line, fence in _labelled_fences(text):
            if heading := _HEADING.fullmatch(line):
                report = report if files else text[: text.rindex(line, 0, fence.start)]
                files[heading[1]] = f"{fence.content}\n"
        if not any(map(is_test_file, files)):
            raise PromptliftError(
                "The input is not a project to repair: it has no test file. Give each file as a "
                "line such as `File: tests/test_cart.py` and then a fenced block."
            )
        return cls(report.strip(), files)

    @property
    def text(self) -> str:
        """A row's input. The reply's form is stated here, where an agent does not see it."""
        return f"{self.report}\n\n{as_blocks(self.files)}\n\n{REPLY_FORM}"

    @cached_property
    def editable(self) -> list[str]:
        """Neither the tests nor their helpers. A new file could shadow what a test imports."""
        return [
            path
            for path in self.files
            if not is_test_file(path) and {"test", "tests"}.isdisjoint(PurePosixPath(path).parts)
        ]

    def edits_in(self, reply: str) -> dict[str, str]:
        """The editable files that a reply gives a new text for."""
        given = {}
        for line, fence in _labelled_fences(reply):
            opening = reply[fence.start : fence.start + _LABEL_CHARS].partition("\n")[0]
            first = fence.content[:_LABEL_CHARS].partition("\n")[0]
            labels = (opening, line, first if first.startswith("#") else "")
            path = next(filter(None, map(self._named_in, labels)), None)
            if path in self.editable and fence.tag in ("", *PYTHON_TAGS):
                given[path] = f"{fence.content}\n"
        return self.changes(given)

    def changes(self, files: Mapping[str, str]) -> dict[str, str]:
        return {path: source for path, source in files.items() if source != self.files[path]}

    def failures(self, edits: Mapping[str, str], also: Iterable[str] = ()) -> dict[str, str]:
        """Why each failing test fails after the edits. `also` names tests that must exist."""
        files = self.files | dict(edits)
        modules = {path.removeprefix("src/"): source for path, source in files.items()} | files
        failed = {name: "there is no such test" for name in also if name not in self.tests}
        for name, (imports, script) in self.tests.items():
            if why := sandbox.run_tests(imports, [script], "", TEST_SECONDS, modules)[0]:
                failed[name] = why
        return failed

    @cached_property
    def tests(self) -> dict[str, tuple[str, str]]:
        """For each test's name, its file's imports and a script that runs it.

        The sandbox compiles the script first and undoes what the imports did to the built-ins,
        so the project cannot swap a test for one of its own.
        """
        tests = {}
        for path in filter(is_test_file, self.files):
            tree = parse_python(self.files[path])
            if isinstance(tree, str):
                raise PromptliftError(f"The test file {path} does not parse: {tree}. Correct it.")
            imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
            for name, call in _test_calls(tree):
                script = f"{self.files[path]}\n{call}"
                tests[f"{path}::{name}"] = "\n".join(map(ast.unparse, imports)), script
        return tests

    def _named_in(self, label: str) -> str | None:
        """The file that a label names, in full or by a unique ending. An editable one leads."""
        named: list[str] = []
        for word in _PATH.findall(label):
            word = word.removeprefix("./")
            endings = [path for path in self.files if path.endswith(f"/{word}")]
            named += [word] if word in self.files else endings if len(endings) == 1 else []
        return min(named, key=lambda path: path not in self.editable, default=None)


def _labelled_fences(text: str) -> Iterator[tuple[str, Fence]]:
    """Each fenced block, with the last line of text before it."""
    end = 0
    for fence in find_fences(text):
        yield text[end : fence.start].rstrip()[-_LABEL_CHARS:].rpartition("\n")[2], fence
        end = fence.end


def _test_calls(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for name in _test_functions(tree):
        yield name, f"{name}()"
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and (node.bases or node.name.startswith("Test")):
            for name in _test_functions(node):
                yield f"{node.name}::{name}", _METHOD_CALL.format(owner=node.name, name=name)


def _test_functions(scope: ast.Module | ast.ClassDef) -> list[str]:
    for node in scope.body:
        if isinstance(node, ast.AsyncFunctionDef) and node.name.startswith("test"):
            raise PromptliftError(
                f"The test {node.name} is async, and the sandbox has no event loop. Make it a "
                "plain function, or take it out."
            )
    functions = (node for node in scope.body if isinstance(node, ast.FunctionDef))
    return [function.name for function in functions if function.name.startswith("test")]
