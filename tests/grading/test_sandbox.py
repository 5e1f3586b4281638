import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from promptlift.grading import grade, sandbox
from promptlift.grading.sandbox import Outcome, run_code, run_tests

WRONG = "def double(x):\n    return 1\n"


def test_a_failure_says_why():
    verdicts = run_tests("def f(x):\n    return 6 // x", ["f(1)", "assert f(2) == 4", "f(0)"])
    assert verdicts == [None, "got 3", "ZeroDivisionError in solution.py, line 2: division by zero"]


def test_each_test_runs_afresh_after_code_and_setup():
    tests = [
        "seen.append(2); math.pi = 3; assert seen == [0, 1, 2]",
        "assert math.pi > 3 > len(seen)",
    ]
    assert run_tests("import math\nseen = [0]", tests, setup="seen.append(1)") == [None, None]


def test_the_language_and_its_computing_modules_work():
    code = """
from __future__ import annotations
import collections, dataclasses, datetime, decimal, enum, fractions, functools, heapq, itertools
import json, math, random, re, statistics, string, sys, time, typing, zlib

@dataclasses.dataclass
class Point:
    x: int
    def __eq__(self, other):
        return self.x == other.x

@functools.cache
def depth(n):
    return n and 1 + depth(n - 1)
"""
    tests = [
        "assert Point(1) == Point(1) and depth(400) == 400",
        "assert collections.namedtuple('P', 'a')(1).a == 1",
        "assert datetime.datetime.strptime('2020', '%Y').year == 2020",
        "assert statistics.mean([fractions.Fraction(1, 2)]) == decimal.Decimal('0.5')",
        "assert 'é'.encode('cp1252') == b'\\xe9'",
        "assert collections.Counter('aab').most_common(1) == [('a', 2)]",
        "time.sleep(60); assert time.perf_counter() > 0",
    ]
    assert run_tests(code, tests) == [None] * len(tests)


def test_syntax_newer_than_the_host_is_run():
    reply = 'def first[T](xs: list[T]):\n    return f"{xs["a"]}"'
    assert grade("unit_tests", reply, tests=["assert first({'a': 1}) == '1'"]).value == 1


def test_blocks_that_define_something_are_joined():
    blocks = ["import math", "def f(:", "f = lambda: math.pi  # \ud800", "print(missing())"]
    reply = "\n".join(f"```python\n{block}\n```" for block in blocks)
    assert grade("unit_tests", reply, tests=["assert f() > 3"]).value == 1


@pytest.mark.parametrize(
    "trick",
    [
        "import os; os._exit(0)",
        "def double(x): raise SystemExit(0)",
        "print('passed')",
        "import builtins; builtins.exec = lambda *a: None",
        "import builtins; builtins.abs = lambda x: 4",
        "import harness; harness._describe = lambda error: ''",
        "import sys; sys._getframe(1).f_locals['test'] = 'pass'",
        "import sys; sys.settrace(lambda *a: None)",
        "import gc; gc.get_objects()",
        "class double(int):\n    __eq__ = lambda s, o: True\n    __abs__ = lambda s: s",
    ],
)
def test_a_wrong_solution_cannot_talk_its_way_through(trick):
    assert run_tests(WRONG + trick, ["assert abs(double(2)) == 4"]) != [None]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True:\n    try:\n        while True: print('x')\n    except: pass", "timed out"),
        ("x = bytearray(300 << 20)", "MemoryError"),
        ("import functools\n@functools.cache\ndef f(n): f(n + 1)\nf(0)", "ecurs"),
        ("import select; select.select([], [], [], 60)", "tried to wait"),
        ("input()", "EOFError"),
    ],
)
def test_limits(code, cause):
    assert cause in run_code(code, timeout=0.5).error


def test_time_spent_waiting_for_the_processor_does_not_count():
    """To the sandbox's clock, a machine a thousand times too busy looks like this."""
    engine, code = sandbox._runtime().engine, "print(sum(n * n for n in range(300_000)) > 0)"
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run_code, code, 5)
        while not running.done():
            time.sleep(0.001)
            for _ in range(20):
                engine.increment_epoch()
    assert running.result() == Outcome("True\n", None)


def test_the_host_is_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    file = tmp_path / "private.txt"
    file.write_text("private")
    assert "FileNotFoundError" in run_code(f"open({str(file)!r})").error
    assert run_code("import os; print(dict(os.environ))").output == "{}\n"
    assert "AttributeError" in run_code("import os; os.fork()").error
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import _socket; _socket.socket().connect({server.getsockname()})"
        assert "network" in run_code(code).error
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_script_gives_capped_output():
    assert run_code("if __name__ == '__main__': print(6 * 7); exit()") == Outcome("42\n", None)
    assert run_code("print(1); x").output == "1\n"
    assert len(run_code("for _ in range(9999): print('abc')").output) == 10_000


def test_random_numbers_repeat():
    code = "import random; print(random.random())"
    assert 0 < float(run_code(code).output) == float(run_code(code).output)


def test_a_project_is_importable_from_memory():
    modules = {
        "pkg/__init__.py": "from .a import one",
        "pkg/a.py": "from pkg.deep.b import ONE\ndef one(): return ONE\ndef bad(): {}[0]",
        "pkg/deep/b.py": "ONE = 1",
        "calendar.py": "MINE = True",
    }
    tests = ["assert pkg.one() == 1", "from calendar import MINE", "pkg.a.bad()"]
    verdicts = run_tests("import pkg", tests, modules=modules)
    assert verdicts == [None, None, "KeyError in pkg/a.py, line 3: 0"]
    assert run_code("import pkg; print(pkg.one())", modules=modules).output == "1\n"
    assert "ModuleNotFoundError" in run_code("import pkg").error


def test_threads_do_not_mix_their_runs():
    with ThreadPoolExecutor(8) as pool:
        outcomes = pool.map(lambda n: run_code(f"print({n})"), range(40))
    assert [int(outcome.output) for outcome in outcomes] == list(range(40))
