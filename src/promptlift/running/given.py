"""The prompts, programs and tools that a job names, read from their files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic_core import from_json

from promptlift import usercode
from promptlift.errors import PromptliftError
from promptlift.files import errors_about, read_text
from promptlift.options import Job
from promptlift.phrasing import clip
from promptlift.programs import AnyProgram, UserProgram
from promptlift.programs.files import read_program
from promptlift.programs.prompts import placeholders_of
from promptlift.programs.render import placeholders_in
from promptlift.programs.tools import Tools, as_tool, load_tools


@dataclass
class Given:
    """Each prompt and program comes with its origin: the file, or the name of the code."""

    prompts: list[tuple[str, str]]
    programs: list[tuple[str, AnyProgram]]
    functions: Tools
    tool_definitions: list[dict[str, Any]]

    @classmethod
    def of(cls, job: Job) -> Self:
        prompts = [(path, read_prompt(path)) for path in job.prompt]
        prompts += [("prompt", text) for text in job.prompt_text]
        given = cls(prompts, list(map(named_program, job.program)), {}, [])
        for tool in job.tools:
            given.add_tool(tool)
        return given

    @property
    def code(self) -> list[UserProgram]:
        return [program for _, program in self.programs if isinstance(program, UserProgram)]

    @property
    def placeholders(self) -> list[str]:
        saved = (program for _, program in self.programs if program not in self.code)
        names = [name for each in saved for text in each.texts for name in placeholders_in(text)]
        return names + [name for _, text in self.prompts for name in placeholders_of(text)]

    def add_tool(self, tool: Any) -> None:
        if callable(tool):
            self.functions[tool.__name__] = as_tool(tool)
        elif isinstance(tool, dict):
            self.tool_definitions.append(tool_definition(tool))
        elif str(tool).lower().endswith(".json"):
            self.tool_definitions += read_definitions(Path(tool))
        else:
            self.functions |= load_tools(tool)


def read_prompt(path: str) -> str:
    if not os.path.exists(path):  # noqa: PTH110 - Path's fails on a long text.
        raise PromptliftError(
            f"There is no prompt file {clip(path, 200)!r}. Give the path of one or, from Python, "
            "the prompt itself as prompt_text."
        )
    return read_text(Path(path))


def named_program(given: Any) -> tuple[str, AnyProgram]:
    """From a program's file, `FILE.py:NAME`, a program, or a user's module or function."""
    if isinstance(given, str) and not usercode.split_reference(given)[0]:
        return given, loaded(read_program(given))
    program = loaded(given)
    return program.name if isinstance(program, UserProgram) else program.technique, program


def loaded(given: Any) -> AnyProgram:
    if isinstance(given, AnyProgram) and not isinstance(given, UserProgram):
        return given
    from promptlift.programs.techniques.module import Technique
    from promptlift.programs.user_objects import program_of, with_code

    if isinstance(given, UserProgram):
        return with_code(given)
    if isinstance(given, str):
        file, name = usercode.split_reference(given)
        given, source = usercode.load_object(given), f"{Path(file).expanduser().resolve()}:{name}"
    else:
        source = None
    if isinstance(given, Technique) and not any(each.lm for each in given.predictors()):
        return given.to_program()
    return program_of(given, source)


def read_definitions(path: Path) -> list[dict[str, Any]]:
    text = read_text(path)
    with errors_about(path):
        try:
            listed = from_json(text)
        except ValueError as error:
            raise PromptliftError(f"it is not valid JSON: {error}.") from None
        listed = listed.get("tools", [listed]) if isinstance(listed, dict) else listed
        if not (listed and isinstance(listed, list)):
            raise PromptliftError("it lists no tool. Write a list of tool definitions.")
        return list(map(tool_definition, listed))


def tool_definition(tool: Any) -> dict[str, Any]:
    """In OpenAI's form, from that or from a bare function's, as Anthropic and others write it."""
    function = tool.get("function", tool) if isinstance(tool, dict) else None
    if not (isinstance(function, dict) and isinstance(function.get("name"), str)):
        raise PromptliftError(
            'a tool has no name. Write {"type": "function", "function": {"name": ..., '
            '"parameters": ...}} for each.'
        )
    renamed = {"parameters" if k == "input_schema" else k: v for k, v in function.items()}
    renamed.pop("type", None)
    return {"type": "function", "function": renamed}
