"""Graders of Python code. The host only parses it; it runs in the sandbox alone."""

import ast
import re
import threading
import warnings

from promptlift.grading import sandbox
from promptlift.grading.base import Score, built_in
from promptlift.grading.reading import ParsedReply
from promptlift.phrasing import clip, listing

MAX_CODE_CHARS = 200_000
_DEFINITIONS = (
    ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda | ast.Import | ast.ImportFrom
)
_STARTS_DEFINITION = re.compile(r"^(?:async def|def|class) \w", re.MULTILINE)
_CONTAINERS = ast.Module | ast.Expr | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.UnaryOp
_BARE = _CONTAINERS | ast.Name | ast.Constant | ast.Load | ast.USub | ast.UAdd
_PARSING = threading.Lock()  # Before Python 3.13, threads corrupt the parser's depth count.


def parse_python(code: str) -> ast.Module | str:
    """The code's tree, or why it has none."""
    if len(code) > MAX_CODE_CHARS:
        return f"it is longer than {MAX_CODE_CHARS:,} characters"
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):  # As of a stray backslash.
            return ast.parse(code, "<reply>")
    except SyntaxError as error:
        return f"{clip(error.msg, 160)} on line {error.lineno or 1}"
    except (ValueError, RecursionError, MemoryError):
        return "it is nested too deeply or holds a null character"


def _defines_something(block: str) -> bool:
    tree = parse_python(block)
    if not isinstance(tree, str):
        return any(isinstance(node, _DEFINITIONS) for node in ast.walk(tree))
    # The sandbox's Python is newer than the host's may be, so it has the last word on syntax.
    if not _STARTS_DEFINITION.search(block):
        return False
    return sandbox.run_code(f"compile({block!r}, '', 'exec')").error is None


def _solution(reply: ParsedReply) -> str | None:
    if len(reply.code) > MAX_CODE_CHARS:
        return None
    return "\n\n".join(filter(_defines_something, reply.code_blocks)) or None


@built_in(reads=_solution, expects="code")
def unit_tests(
    reply: ParsedReply, tests: list[str], test_setup: str = "", timeout: float = 10
) -> Score | None:
    """Share of the tests that the reply's code passes, each run afresh in the sandbox."""
    if not tests:
        return None
    code = _solution(reply)
    if code is None:
        syntax = python_syntax(reply)
        return Score(0.0, "The code defines no function or class.") if syntax.value else syntax
    verdicts = sandbox.run_tests(code, tests, test_setup, timeout)
    failed = [
        f"`{clip(test, 120)}` ({why})" for test, why in zip(tests, verdicts, strict=True) if why
    ]
    if not failed:
        return Score(1.0, "Passes every test.")
    reason = f"Fails {len(failed)} of {len(tests)} tests: {listing(failed, 3)}."
    return Score(1 - len(failed) / len(tests), reason)


def _read_code(reply: ParsedReply) -> str | None:
    return reply.code if python_syntax(reply).value else None


@built_in(kind="form", reads=_read_code)
def python_syntax(reply: ParsedReply) -> Score:
    """1 if the reply's code parses, and is more than a bare name or literal."""
    tree = parse_python(reply.code)
    if isinstance(tree, str):
        return Score(0.0, f"The code does not parse: {tree}.")
    if all(isinstance(node, _BARE) for node in ast.walk(tree)):
        return Score(0.0, "The reply holds no code beyond a bare name or literal.")
    return Score(1.0, "The code parses.")
