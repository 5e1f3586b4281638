"""The arms that a job asks for, before any is searched or measured."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.files import read_text
from promptlift.models import Model
from promptlift.optimizers import OPTIMIZERS, Preset, SearchLog, preset
from promptlift.optimizers.preparation import lacks_demos, preparation_calls
from promptlift.options import Job, OptimizerOptions
from promptlift.phrasing import clip
from promptlift.programs import Program, from_prompt, from_technique
from promptlift.programs.library import expand_techniques
from promptlift.programs.tools import find_tools, load_tools

BASELINE = "baseline"
SERVER_TOKENS = 1024
EMBEDDED_TOKENS = 384


@dataclass
class PlannedArm:
    name: str
    origin: str
    """The technique or the file that it comes from."""
    program: Program
    model: Model
    optimizer: Preset | None = None
    static: bool = False
    demos: bool = True
    log: SearchLog | None = None

    @property
    def needs_train_rows(self) -> bool:
        return bool(self.optimizer) or lacks_demos(self.program)

    @property
    def demos_to_gain(self) -> int:
        return self.optimizer.most_demos if self.optimizer and self.demos else 0

    def search_calls(self, budget: int) -> int:
        return budget if self.optimizer else min(budget, preparation_calls(self.program))


def entries_for(job: Job, dataset: Dataset, models: list[Model]) -> list[PlannedArm]:
    """The job's arms, the baseline first."""
    if len(models) > 1 and job.kind != "compare":
        raise PromptliftError(f"`{job.kind}` takes one --model. `compare` takes several.")
    for path in job.tools:
        load_tools(path)
    entries = [entry for model in models for entry in Lineup(job, dataset, model).entries()]
    find_tools([name for entry in entries for name in entry.program.tools])
    if job.kind == "compare" and len(entries) < 2:
        raise PromptliftError("There is nothing to compare. Add --techniques, --prompt or --model.")
    taken = Counter[str]()
    for entry in entries:
        name = entry.name if len(models) == 1 else f"{entry.name}@{entry.model.name}"
        taken[name] += 1
        entry.name = name if taken[name] == 1 else f"{name}-{taken[name]}"
    return entries


class Lineup:
    """The programs that a job names, as arms on one model."""

    def __init__(self, job: Job, dataset: Dataset, model: Model) -> None:
        self.job, self.dataset, self.model = job, dataset, model
        self.prompts = self._prompts()
        self.saved = [self._entry(path, Program.load(path), is_saved=True) for path in job.program]
        self.techniques = self._techniques(job.technique or default_techniques(job, dataset))
        [self.direct] = self._techniques(["direct"])

    def entries(self) -> list[PlannedArm]:
        kinds = {"benchmark": self._benchmark, "compare": self._compare, "optimize": self._optimize}
        return kinds[self.job.kind]()

    def _benchmark(self) -> list[PlannedArm]:
        only = self._only()
        return [replace(only, name=BASELINE) if only.origin == "direct" or self.prompts else only]

    def _compare(self) -> list[PlannedArm]:
        baseline = replace((self.prompts or [self.direct])[0], name=BASELINE)
        rivals = self.saved + self._rivals(self.techniques)
        return [baseline, *self.prompts[1:], *(held_like(baseline, each) for each in rivals)]

    def _optimize(self) -> list[PlannedArm]:
        start = self._only()
        baseline = replace((self.prompts or self.saved or [self.direct])[0], name=BASELINE)
        beside = self._rivals(self._techniques(self.job.beside))
        rivals = [held_like(baseline, each) for each in beside]
        return [baseline, *rivals, *searches_from(start, self.job)]

    def _only(self) -> PlannedArm:
        first, *others = self.prompts + self.saved + self.techniques or [self.direct]
        if others:
            raise PromptliftError(
                f"`{self.job.kind}` takes one --technique, --prompt or --program. "
                "`compare` takes several."
            )
        return first

    def _rivals(self, techniques: list[PlannedArm]) -> list[PlannedArm]:
        """`direct` is a rival only where a prompt has taken its place as the baseline."""
        return [each for each in techniques if self.prompts or each.origin != "direct"]

    def _prompts(self) -> list[PlannedArm]:
        job = self.job
        enforce = job.enforce_schema or bool(job.schema_file)
        texts = [(path, read_prompt(path)) for path in job.prompt]
        texts += [("prompt", text) for text in job.prompt_text]
        return [
            self._entry(origin, from_prompt(text, self.dataset, enforce_schema=enforce))
            for origin, text in texts
        ]

    def _techniques(self, names: list[str]) -> list[PlannedArm]:
        expanded = expand_techniques(names)
        return [self._entry(name, from_technique(name, self.dataset)) for name in expanded]

    def _entry(self, origin: str, program: Program, is_saved: bool = False) -> PlannedArm:
        job = self.job
        default = program.max_tokens if is_saved else reply_limit(self.dataset, self.model)
        temperature = program.temperature if job.temperature is None else job.temperature
        program = program.changed(max_tokens=job.max_tokens or default, temperature=temperature)
        return PlannedArm(Path(origin).stem, Path(origin).name, program, self.model)


def held_like(baseline: PlannedArm, rival: PlannedArm) -> PlannedArm:
    """With the baseline's enforcement, or the comparison would measure formatting."""
    if rival.program.enforce_schema == baseline.program.enforce_schema:
        return rival
    enforcement = baseline.program.model_dump(include={"enforce_schema", "answer_schema"})
    return replace(rival, program=rival.program.changed(**enforcement))


def read_prompt(path: str) -> str:
    if not os.path.exists(path):  # noqa: PTH110 - Path's fails on a long text.
        raise PromptliftError(
            f"There is no prompt file {clip(path, 200)!r}. Give the path of one or, from Python, "
            "the prompt itself as prompt_text."
        )
    return read_text(Path(path))


def searches_from(start: PlannedArm, job: Job) -> list[PlannedArm]:
    searchers: list[OptimizerOptions] = []
    for given in job.searchers or [OptimizerOptions(algo=algo) for algo in job.algo]:
        for algo in OPTIMIZERS if given.algo == "all" else [given.algo]:
            if (searcher := given.model_copy(update={"algo": algo})) not in searchers:
                searchers.append(searcher)
    return [
        replace(
            start,
            name=each.name or Path(each.algo).stem,
            optimizer=preset(each.algo),
            static=job.static if each.static is None else each.static,
            demos=job.demos if each.demos is None else each.demos,
        )
        for each in searchers
    ]


def default_techniques(job: Job, dataset: Dataset) -> list[str]:
    if job.kind != "compare" and dataset.task.technique:
        return [] if job.program or job.prompt or job.prompt_text else [dataset.task.technique]
    has_rivals = job.program or len(job.model) > 1 or len(job.prompt + job.prompt_text) > 1
    return ["literature"] if job.kind == "compare" and not has_rivals else []


def reply_limit(dataset: Dataset, model: Model) -> int:
    """Room for the longest train gold. A server's model may think first, so it gets more."""
    longest = max((len(str(row.expected)) for row in dataset.train), default=0)
    if model.kind == "embedded":
        return dataset.task.max_tokens or max(EMBEDDED_TOKENS, longest)
    return max(SERVER_TOKENS, dataset.task.max_tokens or 0, min(longest, 8 * SERVER_TOKENS))
