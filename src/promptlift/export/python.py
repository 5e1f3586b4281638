"""The forms for Python code: a file that stands alone, and a Program for DSPy."""

import ast
import inspect
import re
from pprint import pformat
from types import ModuleType
from typing import Any

from promptlift.export.arm import ExportedArm, Files
from promptlift.export.provenance import header, program_file
from promptlift.programs import Stage, render, retrieval, spans

BUILD_MESSAGES = '''
def build_messages(input: str, **variables: str) -> list[dict[str, str]]:
    """The chat messages for one input."""
    return stage_messages(STAGE, {**variables, "input": input})
'''
BUILD_REQUEST = '''
def build_request(input: str, **variables: str) -> dict[str, Any]:
    """The whole body of the request for one input."""
    body = copy.deepcopy(SETTINGS)
    body["messages"] = build_messages(input, **variables){set_schema}
    return body
'''
READ_ANSWER = '''
def read_answer(reply: str) -> str:
    """The answer that a reply's labels come to."""
    return labels_to_answer(reply, STAGE["spans"])
'''
SCHEMA_PLACES = {
    "response_format": 'body["response_format"]["json_schema"]["schema"]',
    "format": 'body["format"]',
}
APIS = {"ollama": "Ollama's /api/chat", "hosted": "LiteLLM's `completion`"}


def as_python(exported: ExportedArm) -> Files:
    exported.require_one_call("python")
    exported.notes.append(
        "prompt.py needs the standard library alone. `build_messages(input, **variables)` gives "
        "the messages, and `build_request` adds `SETTINGS` to make the request for "
        f"{APIS.get(exported.arm.model.kind, 'chat completions')}."
    )
    exported.note_what_callers_must_do()
    stage, settings = exported.stage, exported.settings(exported.general_request)
    uses = {retrieval: stage.retrieve, render: True, spans: stage.spans}
    sources = [source_of(module, bool(stage.retrieve)) for module in uses if uses[module]]
    imports = {"import copy", *(line for lines, _ in sources for line in lines)}
    data = {"SETTINGS": settings, "STAGE": stage.model_dump()}
    parts = [
        header(exported) + "\n" + "\n".join(sorted(imports, key=import_order)),
        *interface(stage, settings),
        *(body for _, body in sources),
        *(f"{name} = {pformat(value, width=90, sort_dicts=False)}" for name, value in data.items()),
    ]
    return {"prompt.py": "\n\n\n".join(part.strip() for part in parts) + "\n"}


def interface(stage: Stage, settings: dict[str, Any]) -> list[str]:
    """The functions that the file offers."""
    if not stage.spans:
        return [BUILD_MESSAGES, BUILD_REQUEST.format(set_schema="")]
    set_schema = "".join(
        f'\n    {place} = labelling_schema(input, STAGE["spans"])'
        for field, place in SCHEMA_PLACES.items()
        if field in settings
    )
    return [BUILD_MESSAGES, BUILD_REQUEST.format(set_schema=set_schema), READ_ANSWER]


def as_dspy(exported: ExportedArm) -> Files:
    exported.notes.append(
        '`promptlift.load_program("program.yaml")` gives it as a DSPy module, and '
        "`--program program.yaml` measures it again."
    )
    return {"program.yaml": program_file(exported)}


def source_of(module: ModuleType, retrieves: bool) -> tuple[list[str], str]:
    """A module's imports from the standard library, and the rest of its code."""
    source = inspect.getsource(module)
    tree = ast.parse(source)
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    unused = [] if retrieves else [node for node in ast.walk(tree) if serves_retrieval(node)]
    dropped = {
        number
        for node in (tree.body[0], *imports, *unused)
        for number in range(node.lineno, node.end_lineno + 1)  # type: ignore[attr-defined]
    }
    kept = [line for number, line in enumerate(source.split("\n"), 1) if number not in dropped]
    body = re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept))
    return (
        [line for line in map(ast.unparse, imports) if "promptlift" not in line],
        re.sub(r"\bbuild_messages\b", "stage_messages", body),
    )


def serves_retrieval(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "stage['retrieve']"
    return isinstance(node, ast.FunctionDef) and node.name == render.nearest_demos.__name__


def import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line
