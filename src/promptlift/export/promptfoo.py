"""A promptfoo config that sends the measured requests and scores them with our graders."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.export.arm import ExportedArm, Files, json_file
from promptlift.export.promptfoo_hooks import SETUP_FILE, Setup, TestCase
from promptlift.export.promptfoo_providers import choose_provider
from promptlift.export.provenance import header, program_file
from promptlift.files import read_text
from promptlift.grading import GRADERS, load_graders
from promptlift.models import Message, ModelSpec
from promptlift.usercode import split_reference
from promptlift.yaml_files import to_yaml

HOOKS = '''\
"""What promptfoo calls in Python. It needs promptlift."""

from pathlib import Path

from promptlift.export.promptfoo_hooks import Hooks

hooks = Hooks(Path(__file__).parent)
get_assert, call_api = hooks.get_assert, hooks.call_api
'''
JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
TEMPLATE_SYNTAX = re.compile(r"\{(?=[{%#])|(?<=#)\}|\Af(?=ile://)")
"""The first character of whatever Nunjucks or promptfoo would act on."""


def as_promptfoo(exported: ExportedArm) -> Files:
    run, arm = exported.run, exported.arm
    exported.notes.append(
        "Run `promptfoo eval` in this folder. Its Python needs promptlift: it is the one that "
        "made this export, unless PROMPTFOO_PYTHON names another."
    )
    if not exported.program.is_single_call:
        exported.notes.append(
            f"{exported.program.technique} makes several calls for an input, and only its first "
            "stage is exported, so promptfoo's scores are not that figure. --to dspy holds it all."
        )
    graders = users_graders(exported)
    provider, row_options = choose_provider(exported)
    prompt, own_messages = chat_template([request.messages for request in exported.requests])
    rows = zip(exported.dataset, own_messages, exported.requests, row_options, strict=True)
    tests = [
        test_case(TestCase(example=row, messages=messages, answer_schema=request.schema), options)
        for row, messages, request, options in rows
    ]
    python = json.dumps(sys.executable, ensure_ascii=False)
    config = {
        "description": as_name(f"{arm.name} on {run.dataset.name}"),
        "env": {"PROMPTFOO_PYTHON": f"{{{{ env.PROMPTFOO_PYTHON | default({python}) }}}}"},
        "prompts": ["file://prompt.json"],
        "providers": [provider],
        "defaultTest": {"assert": [{"type": "python", "value": "file://hooks.py"}]},
        "tests": "file://tests.json",
    }
    return {
        "promptfooconfig.yaml": f"{header(exported)}\n{to_yaml(config)}",
        "prompt.json": json_file(prompt),
        "tests.json": json_file(tests),
        "hooks.py": HOOKS,
        SETUP_FILE: json_file(setup(exported, list(graders)).model_dump(mode="json")),
        "program.yaml": program_file(exported),
        **graders,
    }


def setup(exported: ExportedArm, grader_files: list[str]) -> Setup:
    job, model = exported.run.job, exported.arm.model
    spec = ModelSpec(
        name=model.name, base_urls=job.base_url, context=job.context, send_key=job.send_key
    )
    return Setup(
        task=exported.run.dataset.task,
        stage=exported.stage.showing([]),
        grader_files=grader_files,
        model=spec,
        ollama_host=model.base_url if model.kind == "ollama" else None,
    )


def chat_template(chats: list[list[Message]]) -> tuple[list[Message], list[list[str]]]:
    """A prompt that spells out the messages that all rows share, and each row's other messages."""
    if len({tuple(message["role"] for message in chat) for chat in chats}) > 1:
        raise PromptliftError(
            "`promptfoo` cannot hold this program: the number of its messages differs from row "
            "to row. Export it with --to python."
        )
    prompt: list[Message] = []
    own: list[list[str]] = [[] for _ in chats]
    for first, *rest in zip(*chats, strict=True):
        if all(message == first for message in rest) and len(prompt) + 1 < len(chats[0]):
            content = TEMPLATE_SYNTAX.sub(r'{{ "\g<0>" }}', first["content"])
        else:
            content = f"{{{{ (row | load).messages[{len(own[0])}] }}}}"
            for texts, message in zip(own, (first, *rest), strict=True):
                texts.append(message["content"])
        prompt.append({"role": first["role"], "content": content})
    return prompt, own


def test_case(row: TestCase, options: dict[str, Any]) -> dict[str, Any]:
    """promptfoo treats a variable as a template, so the row is JSON with no brace in its texts."""
    inert = JSON_STRING.sub(
        lambda text: text[0].replace("{", r"\u007b").replace("}", r"\u007d"),
        row.model_dump_json(exclude_defaults=True),
    )
    case = {"description": as_name(row.example.id), "vars": {"row": inert}}
    return case | {"options": options} if options else case


def as_name(text: str) -> str:
    return re.sub(r"[^\w .@-]", "_", text)


def users_graders(exported: ExportedArm) -> Files:
    """Copies of the files that define the graders that are not built in."""
    files = dict.fromkeys(file for file, _ in map(split_reference, exported.run.job.grader))
    paths = [Path(file) for file in files if file]
    known = {name for path in paths for name in load_graders(path)}
    known |= {name for name, grader in GRADERS.items() if grader.built_in}
    if unknown := exported.dataset.graders_in_use - known:
        raise PromptliftError(
            f"promptfoo needs the grader {min(unknown)} in a file of its own. Put it in one, and "
            "measure with --grader FILE.py."
        )
    if paths:
        names = ", ".join(path.name for path in paths)
        exported.notes.append(f"Your graders in {names} are copied as they are now.")
    return {f"graders_{number}.py": read_text(path) for number, path in enumerate(paths, 1)}
