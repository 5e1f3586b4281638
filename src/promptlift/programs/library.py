"""The bundled techniques, and a Program for a dataset from a technique's file."""

from pathlib import Path

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.paths import bundled
from promptlift.programs.program import Program, Stage
from promptlift.programs.prompts import for_rows
from promptlift.programs.reasoning import format_request
from promptlift.programs.render import fill
from promptlift.programs.tools import Tools, equipped
from promptlift.yaml_files import is_yaml

DIRECT = Program(
    technique="direct",
    description="The task's instruction and the input, in one call. It is the baseline.",
    stages={"answer": Stage()},
)
LITERATURE = [
    "re-reading",
    "chain-of-draft",
    "contrastive-cot",
    "step-back",
    "chain-of-verification",
    "backward-check",
    "self-ask",
    "system2-attention",
    "zero-shot-cot",
    "metacognitive",
    "rephrase-and-respond",
    "chain-of-note",
    "skeleton-of-thought",
]


def technique_names() -> list[str]:
    return sorted(["direct", *(path.stem for path in bundled("programs").glob("*.yaml"))])


def techniques_for(dataset: Dataset | None = None) -> list[str]:
    """Those that suit any task, and the repair agent if the dataset's rows are projects."""
    has_projects = dataset is not None and dataset.expects == "project"
    return [name for name in technique_names() if name != "repair" or has_projects]


def expand_techniques(names: list[str]) -> list[str]:
    sets = {"literature": LITERATURE, "all": techniques_for()}
    return list(dict.fromkeys(each for name in names for each in sets.get(name, [name])))


def template(technique: str) -> Program:
    """A technique as its file has it, with `{task}` and `{format}` still open."""
    if technique == "direct":
        return DIRECT
    if is_yaml(technique):
        return Program.load(Path(technique))
    if technique not in technique_names():
        known = ", ".join(technique_names())
        raise PromptliftError(f"Unknown technique {technique!r}. Choose from: {known}.")
    return Program.load(bundled("programs") / f"{technique}.yaml")


def from_technique(technique: str, dataset: Dataset, tools: Tools | None = None) -> Program:
    """A technique, worded for the dataset's task. `tools` are the user's own, for `react`."""
    program, task = template(technique), dataset.task
    has_schema = bool(task.answer_schema) or any(row.response_schema for row in dataset)
    words = {"task": task.instruction, "format": format_request(has_schema)}
    program = program.with_texts(lambda text: fill(text, words))
    if program.flow != "chain" and dataset.headline and dataset.grader(dataset.headline).built_in:
        program = program.changed(headline=dataset.headline, labels=task.labels)
    program = equipped(program.changed(answer_schema=task.answer_schema), task.tools, tools or {})
    return for_rows(program, dataset)
