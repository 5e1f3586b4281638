"""The arms that a job asks for, before any is searched or measured."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.experiments.job import Job, Searcher
from promptlift.files import read_text
from promptlift.grading.phrasing import clip
from promptlift.models import Model
from promptlift.optimizers import OPTIMIZERS, Account, Preset, preset
from promptlift.optimizers.preparation import lacks_demos, preparation_calls
from promptlift.programs import Program, from_prompt, from_technique
from promptlift.programs.library import expand_techniques
from promptlift.programs.tools import find_tools, load_tools

BASELINE = "baseline"
SERVER_TOKENS = 1024
EMBEDDED_TOKENS = 384


@dataclass
class Entry:
    name: str
    origin: str
    """The technique or the file that it comes from."""
    program: Program
    model: Model
    optimizer: Preset | None = None
    static: bool = False
    demos: bool = True
    account: Account | None = None

    @property
    def needs_train_rows(self) -> bool:
        return bool(self.optimizer) or lacks_demos(self.program)

    @property
    def demos_to_gain(self) -> int:
        return self.optimizer.most_demos if self.optimizer and self.demos else 0

    def search_calls(self, budget: int) -> int:
        return budget if self.optimizer else min(budget, preparation_calls(self.program))


def entries_for(job: Job, dataset: Dataset, models: list[Model]) -> list[Entry]:
    """The job's arms, the baseline first."""
    if len(models) > 1 and job.kind != "compare":
        raise PromptliftError(f"`{job.kind}` takes one --model. `compare` takes several.")
    for path in job.tools:
        load_tools(path)
    entries = [entry for model in models for entry in entries_on(model, job, dataset)]
    find_tools([name for entry in entries for name in entry.program.tools])
    if job.kind == "compare" and len(entries) < 2:
        raise PromptliftError("There is nothing to compare. Add --techniques, --prompt or --model.")
    taken = Counter[str]()
    for entry in entries:
        name = entry.name if len(models) == 1 else f"{entry.name}@{entry.model.name}"
        taken[name] += 1
        entry.name = name if taken[name] == 1 else f"{name}-{taken[name]}"
    return entries


def entries_on(model: Model, job: Job, dataset: Dataset) -> list[Entry]:
    def entry(origin: str, program: Program, is_saved: bool = False) -> Entry:
        default = program.max_tokens if is_saved else reply_limit(dataset, model)
        temperature = program.temperature if job.temperature is None else job.temperature
        program = program.changed(max_tokens=job.max_tokens or default, temperature=temperature)
        return Entry(Path(origin).stem, Path(origin).name, program, model)

    enforce = job.enforce_schema or bool(job.schema_file)
    texts = [(Path(path).name, read_prompt(path)) for path in job.prompt]
    texts += [("prompt", text) for text in job.prompt_text]
    prompts = [
        entry(name, from_prompt(text, dataset, enforce_schema=enforce)) for name, text in texts
    ]
    saved = [entry(Path(path).name, Program.load(path), is_saved=True) for path in job.program]
    names = expand_techniques(job.technique or default_techniques(job, dataset))
    techniques = [entry(name, from_technique(name, dataset)) for name in names]
    direct = entry("direct", from_technique("direct", dataset))
    if job.kind != "compare" and len(prompts + saved + techniques) > 1:
        raise PromptliftError(
            f"`{job.kind}` takes one --technique, --prompt or --program. `compare` takes several."
        )
    start = (prompts + saved + techniques + [direct])[0]
    if job.kind == "benchmark":
        return [replace(start, name=BASELINE) if start.origin == "direct" or prompts else start]
    baseline = replace(
        (prompts + (saved if job.kind == "optimize" else []) + [direct])[0], name=BASELINE
    )
    if job.kind == "optimize":
        beside = expand_techniques(job.beside)
        techniques = [entry(name, from_technique(name, dataset)) for name in beside]
    # Every arm gets the baseline's enforcement, or the comparison would measure formatting.
    enforcement = baseline.program.model_dump(include={"enforce_schema", "answer_schema"})
    for each in techniques + saved:
        if each.program.enforce_schema != baseline.program.enforce_schema:
            each.program = each.program.changed(**enforcement)
    rivals = [each for each in techniques if prompts or each.origin != "direct"]
    if job.kind == "optimize":
        return [baseline, *rivals, *searches_from(start, job)]
    return [baseline, *prompts[1:], *saved, *rivals]


def read_prompt(path: str) -> str:
    if not os.path.exists(path):  # noqa: PTH110 - Path's fails on a long text.
        raise PromptliftError(
            f"There is no prompt file {clip(path, 200)!r}. Give the path of one or, from Python, "
            "the prompt itself as prompt_text."
        )
    return read_text(Path(path))


def searches_from(start: Entry, job: Job) -> list[Entry]:
    searchers: list[Searcher] = []
    for given in job.searchers or [Searcher(algo=algo) for algo in job.algo]:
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
