"""The forms for Python code: a file that stands alone, and a Program for DSPy."""

import ast
import inspect
import re
from pprint import pformat
from types import ModuleType

from promptlift.export.provenance import header
from promptlift.export.subject import Files, Subject
from promptlift.programs import render, retrieval

INTERFACE = '''
def build_messages(input: str, **variables: str) -> list[dict[str, str]]:
    """The chat messages for one input."""
    return stage_messages(STAGE, {**variables, "input": input})


def build_request(input: str, **variables: str) -> dict[str, Any]:
    """The whole body of the request for one input."""
    return {**SETTINGS, "messages": build_messages(input, **variables)}
'''


def as_python(subject: Subject) -> Files:
    subject.require_one_call("python")
    api = "Ollama's /api/chat" if subject.arm.model.kind == "ollama" else "chat completions"
    subject.notes.append(
        "prompt.py needs the standard library alone. `build_messages(input, **variables)` gives "
        f"the messages, and `build_request` adds `SETTINGS` to make the body for {api}."
    )
    subject.note_what_callers_must_do()
    stage = subject.stage
    sources = [source_of(module, bool(stage.retrieve)) for module in (retrieval, render)]
    imports = sorted({line for lines, _ in sources for line in lines}, key=import_order)
    data = {"SETTINGS": subject.settings(subject.general_request), "STAGE": stage.model_dump()}
    parts = [
        header(subject) + "\n" + "\n".join(imports),
        INTERFACE,
        *(body for _, body in sources),
        *(f"{name} = {pformat(value, width=90, sort_dicts=False)}" for name, value in data.items()),
    ]
    return {"prompt.py": "\n\n\n".join(part.strip() for part in parts if part.strip()) + "\n"}


def as_dspy(subject: Subject) -> Files:
    subject.notes.append(
        '`promptlift.load_program("program.yaml")` gives it as a DSPy module, and '
        "`--program program.yaml` measures it again."
    )
    return {"program.yaml": f"{header(subject)}\n{subject.program.to_yaml()}"}


def source_of(module: ModuleType, retrieves: bool) -> tuple[list[str], str]:
    """A module's imports from the standard library, and the rest of its code."""
    if module is retrieval and not retrieves:
        return [], ""
    source = inspect.getsource(module)
    tree = ast.parse(source)
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    unused = [] if retrieves else [node for node in ast.walk(tree) if serves_retrieval(node)]
    dropped = {
        number
        for node in (tree.body[0], *imports, *unused)
        for number in range(node.lineno, node.end_lineno + 1)  # type: ignore[attr-defined,operator]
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
