"""The forms for Python code: a file that stands alone, and a Program for DSPy."""

import ast
import inspect
import re
from itertools import product
from keyword import iskeyword
from pprint import pformat
from types import ModuleType
from typing import Any

from promptlift.data.images import Image
from promptlift.export import inputs
from promptlift.export.arm import Files
from promptlift.export.prompt import ExportedPrompt
from promptlift.export.provenance import header, program_file
from promptlift.programs import render, retrieval, spans

BUILD_MESSAGES = '''
def build_messages({parameters}) -> list[dict[str, Any]]:
    """The chat messages for one row."""
    given = {given}
    return stage_messages(STAGE, row_values(given, INPUTS, NEEDED))
'''
BUILD_REQUEST = '''
def build_request({parameters}) -> dict[str, Any]:
    """The whole body of the request for one row."""
    given = {given}
    return request_body(row_values(given, INPUTS, NEEDED){tools})
'''
REQUEST_BODY = """
def request_body(values: dict[str, Any], tools: Any = None) -> dict[str, Any]:
    body = copy.deepcopy(SETTINGS)
    body["messages"] = stage_messages(STAGE, values){set_schema}
    return body | {{"tools": tools}} if tools else body
"""
READ_ANSWER = '''
def read_answer(reply: str) -> str:
    """The answer that a reply's labels come to."""
    return labels_to_answer(reply, STAGE["spans"])
'''
SCHEMA_PLACES = {
    "response_format": 'body["response_format"]["json_schema"]["schema"]',
    "format": 'body["format"]',
}
LITELLM = "LiteLLM's `completion`"
APIS = {"ollama": "Ollama's /api/chat", "hosted": LITELLM, "dspy": LITELLM}
OWN_NAMES = {"input", "others", "request_body", "row_values", "stage_messages"}
"""A column with such a name, like one that is no name in Python, goes in through `**others`."""


def as_python(exported: ExportedPrompt) -> Files:
    exported.require_one_call("python")
    require_reproducible(exported)
    model, stage, kinds = exported.arm.model, exported.stage, input_kinds(exported)
    needed = sorted(stage.placeholders & {*kinds, *exported.program.variables} - {"input"})
    names = list(dict.fromkeys([*kinds, *needed]))
    exported.notes.append(
        f"prompt.py needs the standard library alone. `build_messages` takes {', '.join(names)}, "
        "and gives the messages. `build_request` adds `SETTINGS` to make the request for "
        f"{APIS.get(model.kind, 'chat completions')}."
    )
    if exported.tools_vary:
        exported.notes.append("Rows had tools of their own. Give `build_request` those as `tools`.")
    exported.note_what_callers_must_do()
    settings = exported.settings(exported.general_request)
    if model.kind == "dspy" and model.base_url:
        settings["api_base"] = model.base_url
    uses = {inputs: True, retrieval: stage.retrieve, render: True, spans: stage.spans}
    sources = [source_of(module, bool(stage.retrieve)) for module in uses if uses[module]]
    imports = {"import copy", *(line for lines, _ in sources for line in lines)}
    data = {"INPUTS": kinds, "NEEDED": needed, "SETTINGS": settings, "STAGE": stage.model_dump()}
    parts = [
        header(exported) + "\n" + "\n".join(sorted(imports, key=import_order)),
        *interface(exported, names, settings),
        *(body for _, body in sources),
        *(f"{name} = {pformat(value, width=90, sort_dicts=False)}" for name, value in data.items()),
    ]
    return {"prompt.py": "\n\n\n".join(part.strip() for part in parts) + "\n"}


def require_reproducible(exported: ExportedPrompt) -> None:
    if exported.arm.model.kind == "ollama" and any(
        exported.body(request)["messages"] != request.messages for request in exported.requests
    ):
        why = "Ollama takes images and tool calls in a form of its own, which promptlift writes"
        exported.refuse("python", why, "dspy")
    if exported.tools_vary and "tools" in exported.stage.placeholders:
        exported.refuse("python", "`tools` names both a placeholder and each row's tools", "dspy")
    for values in (row.values for row in exported.dataset if row.rich_values):
        own = {name: values.get(name, "") for name in exported.program.inputs}
        try:
            inputs.whole(own)
        except ValueError:
            exported.refuse("python", "it is shown finished conversations as text", "dspy")


def input_kinds(exported: ExportedPrompt) -> dict[str, str]:
    """What each input is in the rows: text, a conversation, an image or a list of options."""
    kinds = dict.fromkeys(exported.program.inputs, "text")
    for row, name in product(exported.dataset, kinds):
        # Among several inputs, the value under `input` is all of them together.
        rich = row.rich_values.get(name) if name != "input" or len(kinds) == 1 else None
        if inputs.is_conversation(rich):
            kinds[name] = "conversation"
        elif isinstance(rich, list) and all(isinstance(each, Image) for each in rich):
            kinds[name] = "image"
        elif isinstance(row.inputs.get(name), list) and row.variables.get(name, "")[:3] == "\nA.":
            kinds[name] = "options"
    return kinds


def interface(exported: ExportedPrompt, names: list[str], settings: dict[str, Any]) -> list[str]:
    """The functions that the file offers."""
    named = [name for name in names if is_parameter(name)]
    parameters = ["input: Any = ...", *["*"] * bool(named), *(f"{n}: Any = ..." for n in named)]
    given = "{" + "".join(f'"{name}": {name}, ' for name in ["input", *named]) + "**others}"
    takes_tools = exported.stage.calls_tools and "tools" not in names
    schema = 'labelling_schema(plain_text(values["input"]), STAGE["spans"])'
    places = (place for key, place in SCHEMA_PLACES.items() if key in settings)
    set_schema = "".join(f"\n    {place} = {schema}" for place in places if exported.stage.spans)
    with_tools = [*parameters, *["tools: Any = None"] * takes_tools]
    return [
        BUILD_MESSAGES.format(parameters=signature(parameters), given=given),
        BUILD_REQUEST.format(
            parameters=signature(with_tools), given=given, tools=", tools" * takes_tools
        ),
        *[READ_ANSWER] * bool(exported.stage.spans),
        REQUEST_BODY.format(set_schema=set_schema),
    ]


def signature(parameters: list[str]) -> str:
    return "".join(f"\n    {each}," for each in (*parameters, "**others: Any")) + "\n"


def is_parameter(name: str) -> bool:
    is_plain = name.isascii() and name.isidentifier() and not (iskeyword(name) or name.isupper())
    return is_plain and name not in OWN_NAMES


def as_dspy(exported: ExportedPrompt) -> Files:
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
