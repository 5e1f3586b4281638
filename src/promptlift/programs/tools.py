"""The functions that `react` may run for a model: two built in, and a user's own."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from promptlift import usercode
from promptlift.data.schemas import closed_object
from promptlift.errors import PromptliftError, explain
from promptlift.phrasing import described
from promptlift.programs.arithmetic import evaluate
from promptlift.programs.program import Program
from promptlift.programs.render import fill

FINISH = "finish"
MARK = "promptlift_tool"
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @property
    def help(self) -> str:
        summary = " ".join((inspect.getdoc(self.function) or "").split())
        return f"{self.function.__name__}({', '.join(self.parameters)}): {summary}"

    @cached_property
    def checked(self) -> TypeAdapter[Any]:
        """Validating arguments with it calls the function."""
        return TypeAdapter(self.function)  # type: ignore[arg-type]

    def __getstate__(self) -> dict[str, Any]:
        return {"function": self.function}  # A validator cannot be sent to a cluster's worker.

    @property
    def schema(self) -> dict[str, Any]:
        try:
            return self.checked.json_schema()
        except PydanticUserError as error:
            raise PromptliftError(
                f"A model cannot write the arguments of the tool {self.function.__name__}. "
                "Give them types that JSON has, such as str, int, float, bool or list."
            ) from error


Tools = dict[str, Tool]


def calculator(expression: str) -> int | float:
    """Works out an arithmetic expression, such as (12 + 3.5) * 4."""
    value = evaluate(expression)
    return int(value) if value.denominator == 1 else float(value)


def word_count(text: str) -> int:
    """Counts the words of a text."""
    return len(text.split())


BUILT_IN = {"calculator": Tool(calculator), "word_count": Tool(word_count)}


def tool(function: Function) -> Function:
    """Mark a function as a tool that the `react` technique may run.

    The model is shown its name, its parameters and its docstring.

    Example:
        >>> @promptlift.tool
        ... def stock(item: str) -> int:
        ...     "Counts an item in the store."
        ...     return {"pens": 21}.get(item, 0)
    """
    setattr(function, MARK, as_tool(function))
    return function


def as_tool(function: Callable[..., Any]) -> Tool:
    name = function.__name__
    if name == FINISH or name in BUILT_IN:
        raise PromptliftError(f"{name} is a built-in tool. Give your function another name.")
    if inspect.iscoroutinefunction(function):
        raise PromptliftError(f"The tool {name} is async. Make it a plain function.")
    return Tool(function)


def marked_in(namespace: Mapping[str, Any]) -> Tools:
    functions = (each for each in list(namespace.values()) if type(each) is FunctionType)
    return {each.__name__: vars(each)[MARK] for each in functions if MARK in vars(each)}


def load_tools(path: str | Path) -> Tools:
    if not (tools := marked_in(vars(usercode.load_file(path)))):
        raise PromptliftError(f"{path} has no tool. Put @promptlift.tool above a function.")
    return tools


def find_tools(names: Sequence[str], given: Tools) -> Tools:
    """The named tools, or all: those built in, those given, and else those that are imported."""
    known = BUILT_IN | given
    if not (known.keys() >= set(names) if names else given):
        for namespace in usercode.visible_namespaces():
            known |= {
                name: each for name, each in marked_in(namespace).items() if name not in known
            }
    if missing := [name for name in names if name not in known]:
        raise PromptliftError(
            f"There is no tool {', '.join(map(repr, missing))}. Put @promptlift.tool above its "
            "function, and name that file with --tools, or import it first in Python."
        )
    return {name: known[name] for name in names} or known


def equipped(program: Program, allowed: Sequence[str], given: Tools) -> Program:
    """The program with its tools attached, and described wherever a stage has `{tools}`."""
    open_stages = {name: s for name, s in program.stages.items() if "tools" in s.placeholders}
    if not (open_stages or program.tools):
        return program
    tools = find_tools(program.tools or allowed, (program.attached or {}) | given)
    for name, stage in open_stages.items():
        listing = "\n".join(each.help for each in tools.values())
        changes = {
            "instruction": fill(stage.instruction, {"tools": listing}),
            "notes_schema": step_schema(tools),
        }
        program = program.with_stage(name, stage.model_copy(update=changes))
    return program.changed(tools=list(tools)).attaching(tools)


def step_schema(tools: dict[str, Tool]) -> dict[str, Any]:
    """A thought, and then one of the tools with its own arguments, or the finish."""
    schemas = {name: each.schema for name, each in tools.items()}
    # References count from the root, so definitions move up to it.
    definitions = {k: v for each in schemas.values() for k, v in each.pop("$defs", {}).items()}
    actions = [
        closed_object({"tool": _only(name), "arguments": each}) for name, each in schemas.items()
    ]
    action = {"anyOf": [*actions, closed_object({"tool": _only(FINISH)})]}
    step = closed_object({"thought": {"type": "string"}, "action": action})
    return step | {"$defs": definitions} if definitions else step


def _only(name: str) -> dict[str, Any]:
    return {"type": "string", "enum": [name]}


def call_tool(name: str, arguments: Any, allowed: Tools) -> dict[str, Any]:
    """A call as graders read it: `name`, `arguments`, and `result` or else `error`."""
    if name not in allowed:
        error = f"there is no such tool. Choose from: {', '.join([*allowed, FINISH])}"
        return {"name": name, "arguments": arguments, "error": error}
    chosen = allowed[name]
    if not isinstance(arguments, dict):
        arguments = dict.fromkeys(chosen.parameters[:1], arguments)
    call = {"name": name, "arguments": arguments}
    try:
        result = to_jsonable_python(chosen.checked.validate_python(arguments), fallback=str)
    except ValidationError as error:
        return call | {"error": explain(error)}
    except (Exception, SystemExit) as error:
        return call | {"error": described(error)}
    return call | {"result": "done" if result is None else result}
