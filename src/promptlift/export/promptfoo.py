"""A promptfoo config that sends the measured requests and scores them with our graders."""

import json
import re
import sys
from dataclasses import replace
from typing import Any

from promptlift.data import Example
from promptlift.export.arm import Files, json_file
from promptlift.export.dspy_lm import has_address, route_of
from promptlift.export.prompt import ExportedPrompt
from promptlift.export.promptfoo_graders import users_graders
from promptlift.export.promptfoo_hooks import SETUP_FILE, JudgeSetup, ModelSetup, Setup, TestCase
from promptlift.export.promptfoo_providers import choose_provider
from promptlift.export.promptfoo_templates import prompt_file, without_braces
from promptlift.export.provenance import header, program_file
from promptlift.grading import is_label_metric
from promptlift.judging.judge import Judge
from promptlift.models import ModelSpec, Request
from promptlift.models.compatible import KEY_VARIABLE
from promptlift.records.run import ModelRecord
from promptlift.yaml_files import to_yaml

HOOKS = '''\
"""What promptfoo calls in Python. It needs promptlift."""

from pathlib import Path

from promptlift.export.promptfoo_hooks import Hooks

hooks = Hooks(Path(__file__).parent)
get_assert, call_api = hooks.get_assert, hooks.call_api
'''


def as_promptfoo(exported: ExportedPrompt) -> Files:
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
    if is_label_metric(metric := run.dataset.task.metric):
        exported.notes.append(f"promptfoo scores row by row, so it shows accuracy, not {metric}.")
    graders = users_graders(exported)
    provider, row_options, chats = choose_provider(exported)
    prompt, own_messages = prompt_file(chats)
    rows = zip(exported.dataset, own_messages, exported.requests, row_options, strict=True)
    tests = [
        test_case(as_graded(row, bool(graders.files or run.judge)), messages, request, options)
        for row, messages, request, options in rows
    ]
    hooks_setup = setup(exported, graders.entries)
    python = json.dumps(sys.executable, ensure_ascii=False)
    config = {
        "description": as_name(f"{arm.name} on {run.dataset.name}"),
        "env": {"PROMPTFOO_PYTHON": f"{{{{ env.PROMPTFOO_PYTHON | default({python}) }}}}"},
        "prompts": [f"file://{name}" for name in prompt],
        "providers": [provider],
        "defaultTest": {"assert": [{"type": "python", "value": "file://hooks.py"}]},
        "tests": "file://tests.json",
    }
    return {
        "promptfooconfig.yaml": f"{header(exported)}\n{to_yaml(config)}",
        **prompt,
        "tests.json": json_file(tests),
        "hooks.py": HOOKS,
        SETUP_FILE: json_file(hooks_setup.model_dump(mode="json")),
        "program.yaml": program_file(exported),
        **graders.files,
    }


def setup(exported: ExportedPrompt, grader_entries: list[str]) -> Setup:
    return Setup(
        task=exported.run.dataset.task,
        stage=exported.stage.showing([]),
        tools=exported.program.tool_definitions,
        params=exported.program.params,
        grader_files=grader_entries,
        judging=judge_setup(exported),
        **dict(model_setup(exported, exported.arm.model)),
    )


def judge_setup(exported: ExportedPrompt) -> JudgeSetup | None:
    if not (judge := exported.run.judge):
        return None
    if judge.model.kind == "embedded":
        why = "its judge is the embedded model, which promptfoo would load anew for every row"
        exported.refuse("promptfoo", why, "dspy, and test it with `promptlift check`")
    exported.notes.append(
        f"The assertion asks the run's judge, {judge.model.name}, about each reply. promptfoo "
        "neither caches nor counts those calls, and fails a test that gets no verdict."
    )
    if judge.agreement:
        exported.notes.append("Its scores are the judge's own, uncorrected by people's verdicts.")
    same = Judge(kind=judge.kind, program=judge.program)
    return JudgeSetup(judge=same, **dict(model_setup(exported, judge.model)))


def model_setup(exported: ExportedPrompt, model: ModelRecord) -> ModelSetup:
    job = exported.run.job
    addresses = job.base_url if model.kind == "compatible" else []
    return ModelSetup(
        model=ModelSpec(
            name=model.name, base_urls=addresses, context=job.context, send_key=job.send_key
        ),
        ollama_host=model.base_url if model.kind == "ollama" else None,
        dspy_route=dspy_route(exported, model) if model.kind == "dspy" else None,
    )


def dspy_route(exported: ExportedPrompt, model: ModelRecord) -> dict[str, Any]:
    if (route := route_of(model)) is None:
        why = f"the dspy.LM {model.name} has an engine or a route of its own, which no run records"
        exported.refuse("promptfoo", why, "dspy")
    key = KEY_VARIABLE if has_address(route) else "the provider's usual variable"
    exported.notes.append(f"The dspy.LM {model.name} is built anew, with its key from {key}.")
    return route


def as_graded(row: Example, with_columns: bool) -> Example:
    """What graders read of a row. Only a user's own, and a judge, read its columns."""
    row = replace(row, rich_values={})
    return row if with_columns else replace(row, inputs={}, columns={})


def test_case(
    row: Example, messages: list[Any], request: Request, options: dict[str, Any]
) -> dict[str, Any]:
    variable = TestCase(example=row, messages=messages, answer_schema=request.schema)
    inert = without_braces(variable.model_dump_json(exclude_defaults=True))
    case = {"description": as_name(row.id), "vars": {"row": inert}}
    return case | {"options": options} if options else case


def as_name(text: str) -> str:
    return re.sub(r"[^\w .@-]", "_", text)
