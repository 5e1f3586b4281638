"""Tasks for a calculator and a word counter, with the calls that solve them."""

import ast
import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from promptlift.data.generators.templates import Row, drafts

OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        task = draft.content
        question = task["ask"].replace("TEXT", task.get("count", ""))
        if calls := _calls(task):
            row = draft.row(question, round(calls[-1]["result"], 2), expected_calls=calls)
            # tool_success scores 0 when nothing is called, so it suits only these rows.
            yield row | {"graders": ["numeric_close", "tool_choice", "tool_success"]}
        else:
            yield draft.row(question, int(task["answer"]), expected_calls=[])


def _calls(task: dict[str, str]) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []
    words = len(task.get("count", "").split())
    if words:
        calls.append({"name": "word_count", "arguments": {"text": task["count"]}, "result": words})
    if expression := task.get("calculate", "").replace("words", str(words)):
        exact = _value(ast.parse(expression, mode="eval").body)
        result = int(exact) if exact.denominator == 1 else float(exact)
        arguments = {"expression": expression}
        calls.append({"name": "calculator", "arguments": arguments, "result": result})
    return calls


def _value(node: ast.expr) -> Fraction:
    """Exact, and apart from the calculator tool, so that a fault there cannot reach the gold."""
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](_value(node.left), _value(node.right))
    return Fraction(ast.unparse(node))
