"""What runs inside WebAssembly, in a fresh copy of this interpreter for each call."""

import ast
import builtins
import gc
import io
import json
import operator
import random
import sys
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from types import CodeType, ModuleType
from typing import Any

import standard_library
import wit_world
from project import Project

MAX_OUTPUT = 10_000
WATCH = "<watch>"


class Output(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MAX_OUTPUT - self.tell()])
        return len(text)


class WitWorld(wit_world.WitWorld):
    def run_test(self, code: str, setup: str, test: str, modules: str) -> str:
        # The solution can rewrite any global, and any local of this frame. So the steps live only
        # on the evaluation stack, C code drives them, and constants decide the verdict.
        try:
            [*map(operator.call, _test_steps(code, setup, test, modules))]
        except BaseException as error:
            return f"!{_describe(error)}"
        return ""

    def run_code(self, code: str, modules: str) -> str:
        failure = None
        try:
            exec(compile(code, "solution.py", "exec"), _namespace("__main__", modules))
        except BaseException as error:
            if not isinstance(error, SystemExit) or error.code:
                failure = _describe(error)
        return json.dumps([printed.getvalue(), failure])


def _test_steps(code: str, setup: str, test: str, modules: str) -> list[Callable[[], Any]]:
    """Everything is compiled and bound before any of the solution runs."""
    namespace = _namespace("solution", modules)
    return [
        partial(exec, compile(code, "solution.py", "exec"), namespace),
        partial(vars(builtins).update, dict(vars(builtins))),
        partial(namespace.update, {"__builtins__": builtins, WATCH: _watch}),
        partial(exec, compile(setup, "<setup>", "exec"), namespace),
        partial(exec, _compile_test(test), namespace),
    ]


def _namespace(name: str, modules: str) -> dict[str, Any]:
    random.seed(0)
    if modules:
        Project(json.loads(modules)).install()
    sys.modules[name] = ModuleType(name)  # Dataclasses look their module up.
    return vars(sys.modules[name])


def _compile_test(test: str) -> CodeType:
    """The test, with each call's result passing through `_watch` before it is compared."""
    tree = ast.parse(test, "<test>")
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Compare):
            node.left, *node.comparators = map(_watched, [node.left, *node.comparators])
        elif not isinstance(node, ast.expr) or isinstance(node, ast.BoolOp | ast.UnaryOp):
            pending += ast.iter_child_nodes(node)
    return compile(tree, "<test>", "exec")


def _watched(node: ast.expr) -> ast.expr:
    if not isinstance(node, ast.Call):
        return node
    name = ast.copy_location(ast.Name(WATCH, ast.Load()), node)
    return ast.copy_location(ast.Call(name, [node], []), node)


def _watch(value: Any) -> Any:
    """Note a result for the failure's message, and refuse one that equals everything."""
    results.append((sys._getframe(1).f_lineno, value))
    try:
        equals_anything = bool(value == object())
    except Exception:
        return value
    if equals_anything:
        raise AssertionError("the result claims to equal any value")
    return value


def _describe(error: BaseException) -> str:
    kind, message, place, line = type(error).__name__, str(error), "", 0
    trace = error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if file.endswith(".py") and not file.startswith("/"):
            place = f" in {file}, line {trace.tb_lineno}"
        line = trace.tb_lineno if file == "<test>" else line
        trace = trace.tb_next
    compared = [value for at, value in results if at == line]
    if kind == "AssertionError" and compared and not message and not place:
        return "got " + " and ".join(repr(value)[:120] for value in compared)
    return f"{kind}{place}: {message[:300]}".removesuffix(": ")


def _forbid_tampering() -> None:
    def hook(event: str, arguments: Any) -> None:
        # Tracing can jump over an assert, and the collector can reach the steps.
        if event in {
            "gc.get_objects",
            "gc.get_referents",
            "gc.get_referrers",
            "sys.monitoring.register_callback",
            "sys.setprofile",
            "sys.settrace",
        }:
            raise RuntimeError(f"{event} is not available in the sandbox")

    sys.addaudithook(hook)


# From here on, the state is captured at build time and every call starts from it.
standard_library.preload()
results: deque[tuple[int, Any]] = deque(maxlen=2)
printed = Output()
sys.stdin, sys.stdout, sys.stderr = io.StringIO(), printed, Output()
time.sleep = lambda seconds: None
gc.collect()
gc.freeze()
_forbid_tampering()
