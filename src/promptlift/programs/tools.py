"""The tools that a model may call: two built in, and those that a user registers."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from promptlift.data.schemas import closed_object
from promptlift.errors import PromptliftError, explain
from promptlift.grading.registry import run_file
from promptlift.phrasing import described
from promptlift.programs.arithmetic import evaluate
from promptlift.programs.program import Program
from promptlift.programs.render import fill

FINISH = "finish"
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

    @property
    def schema(self) -> dict[str, Any]:
        try:
            return self.checked.json_schema()
        except PydanticUserError as error:
            raise PromptliftError(
                f"A model cannot write the arguments of the tool {self.function.__name__}. "
                "Give them types that JSON has, such as str, int, float, bool or list."
            ) from error


TOOLS: dict[str, Tool] = {}


def tool(function: Function) -> Function:
    """Register a function as a tool. The model is shown its name, parameters and docstring."""
    name = function.__name__
    if name == FINISH or (name in TOOLS and TOOLS[name].function.__module__ == __name__):
        raise PromptliftError(f"{name} is a built-in tool. Give your function another name.")
    if inspect.iscoroutinefunction(function):
        raise PromptliftError(f"The tool {name} is async. Make it a plain function.")
    TOOLS[name] = Tool(function)
    return function


@tool
def calculator(expression: str) -> int | float:
    """Works out an arithmetic expression, such as (12 + 3.5) * 4."""
    value = evaluate(expression)
    return int(value) if value.denominator == 1 else float(value)


@tool
def word_count(text: str) -> int:
    """Counts the words of a text."""
    return len(text.split())


def load_tools(path: str | Path) -> None:
    """Run a user's Python file, which registers its tools."""
    before = dict(TOOLS)
    run_file(Path(path), "tools")
    if before == TOOLS:
        raise PromptliftError(f"{path} has no tool. Put @promptlift.tool above a function.")


def find_tools(names: Sequence[str]) -> dict[str, Tool]:
    if missing := [name for name in names if name not in TOOLS]:
        raise PromptliftError(
            f"No tool is registered as {', '.join(map(repr, missing))}. Put @promptlift.tool above "
            "its function, and name that file with --tools, or import it first in Python."
        )
    return {name: TOOLS[name] for name in names}


def equipped(program: Program, allowed: Sequence[str]) -> Program:
    """The program with its tools named, described and allowed wherever a stage has `{tools}`."""
    for name, stage in program.stages.items():
        if "tools" in stage.placeholders:
            tools = find_tools(program.tools or allowed or list(TOOLS))
            listing = "\n".join(each.help for each in tools.values())
            changes = {
                "instruction": fill(stage.instruction, {"tools": listing}),
                "notes_schema": step_schema(tools),
            }
            program = program.with_stage(name, stage.model_copy(update=changes))
            program = program.changed(tools=list(tools))
    return program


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


def call_tool(name: str, arguments: Any, allowed: Sequence[str]) -> dict[str, Any]:
    """A call as graders read it: `name`, `arguments`, and `result` or else `error`."""
    if name not in allowed:
        error = f"there is no such tool. Choose from: {', '.join([*allowed, FINISH])}"
        return {"name": name, "arguments": arguments, "error": error}
    chosen = TOOLS[name]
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
