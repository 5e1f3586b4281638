"""Works out arithmetic that a model wrote, exactly where it can, and never runs it as code."""

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

MOST_CHARACTERS = 500
MOST_BITS = 1000
SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "\n": " "})


def evaluate(expression: str) -> Fraction:
    if len(expression) > MOST_CHARACTERS:
        raise ValueError(f"the expression is over {MOST_CHARACTERS} characters long")
    try:
        return _value(ast.parse(expression.translate(SIGNS).strip(), mode="eval").body)
    except ZeroDivisionError:
        raise ValueError("it divides by zero") from None


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            result = repr(number)  # So that 0.1 is a tenth.
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            result = OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            result = OPERATORS[type(op)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            result = FUNCTIONS[name](*map(_value, arguments))
        case _:
            known = ", ".join(FUNCTIONS)
            raise ValueError(f"use only numbers without commas, + - * / // % ** ( ) and {known}")
    value = Fraction(result)
    if abs(value) > 2**MOST_BITS:
        raise ValueError("the result is too large")
    return value if _bits(value) <= MOST_BITS else Fraction(float(value))


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Fraction, exponent: Fraction) -> Fraction | float:
    is_small = exponent.denominator == 1 and _bits(base) * abs(exponent) <= MOST_BITS
    return base ** int(exponent) if is_small else math.pow(base, exponent)


def _round(value: Fraction, digits: Fraction = Fraction(0)) -> Fraction:
    """Halves go away from zero, as people round."""
    scale = Fraction(_power(Fraction(10), digits))
    rounded = math.floor(abs(value) * scale + Fraction(1, 2)) / scale
    return rounded if value >= 0 else -rounded


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "max": max,
    "min": min,
    "round": _round,
    "sqrt": math.sqrt,
}
