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
from promptlift.programs import AnyProgram, Program, UserProgram, from_prompt, from_technique
from promptlift.programs.library import expand_techniques
from promptlift.running.given import Given
from promptlift.running.models import ChosenModel
from promptlift.running.requests import ready_to_send

BASELINE = "baseline"


@dataclass
class PlannedArm:
    name: str
    origin: str
    """The technique, the file or the code that it comes from."""
    program: AnyProgram
    model: Model
    optimizer: Preset | None = None
    static: bool = False
    demos: bool = True
    log: SearchLog | None = None
    has_default_limit: bool = False
    """Whether we chose its `max_tokens`, and so may raise it for a model that thinks."""

    @property
    def needs_train_rows(self) -> bool:
        return bool(self.optimizer) or lacks_demos(self.program)

    @property
    def demos_to_gain(self) -> int:
        return self.optimizer.most_demos if self.optimizer and self.demos else 0

    def search_calls(self, budget: int) -> int:
        return budget if self.optimizer else min(budget, preparation_calls(self.program))


def plan_arms(
    job: Job, given: Given, dataset: Dataset, models: list[ChosenModel]
) -> list[PlannedArm]:
    """The job's arms, the baseline first."""
    on_models = [ArmsOnModel(job, given, dataset, model) for model in models]
    if job.kind == "optimize" and job.goal == "cheaper":
        arms = cheaper_arms(job, [each.to_optimize() for each in on_models])
    elif job.kind == "benchmark" and job.goal == "cheaper":
        raise PromptliftError("--goal is for `compare` and `optimize`, which have a baseline.")
    elif len(models) > 1 and job.kind != "compare":
        raise PromptliftError(
            f"`{job.kind}` takes one --model. `compare` takes several, and so does "
            "`optimize --goal cheaper`."
        )
    else:
        arms = [arm for each in on_models for arm in each.arms()]
    if job.kind == "compare" and len(arms) < 2:
        raise PromptliftError(
            "There is nothing to compare. Add --techniques, --prompt, --program or --model."
        )
    taken = Counter[str]()
    for arm in arms:
        name = arm.name if len(models) == 1 else f"{arm.name}@{arm.model.name}"
        taken[name] += 1
        arm.name = name if taken[name] == 1 else f"{name}-{taken[name]}"
    return arms


def cheaper_arms(job: Job, starts: list[PlannedArm]) -> list[PlannedArm]:
    """What is shipped, on the first model, and a search for a cheaper program on each model."""
    from promptlift.optimizers.cheaper import Cheaper, SteppingDown

    baseline, keep = replace(starts[0], name=BASELINE), kept_texts(starts[0].program, job)
    arms = [baseline]
    for start in starts:
        search, *others = searches_from(replace(start, program=frozen(start.program, job)), job)
        if others or (len(starts) == 1 and search.name != "race"):
            raise PromptliftError(
                "--goal cheaper has a search of its own. It takes one --algo, and only to improve "
                "the prompt for a second, cheaper --model."
            )
        optimizer = Cheaper(margin=job.allowed_loss, keep=keep)
        if start is not starts[0] and search.optimizer:
            optimizer = SteppingDown(**dict(optimizer), shipped=baseline, improver=search.optimizer)
        arms.append(replace(search, name=optimizer.optimizer, optimizer=optimizer))
    return arms


class ArmsOnModel:
    """The programs that a job names, as arms on one model."""

    def __init__(self, job: Job, given: Given, dataset: Dataset, model: ChosenModel) -> None:
        self.job, self.given, self.dataset, self.model = job, given, dataset, model
        enforce = job.enforce_schema or bool(job.schema_file)
        self.prompts = [
            self._arm(origin, from_prompt(text, dataset, enforce_schema=enforce))
            for origin, text in given.prompts
        ]
        self.saved = [self._arm(*each, is_saved=True) for each in given.programs]
        self.techniques = self._techniques(job.technique or default_techniques(job, dataset))
        code = [arm for arm in self.saved if isinstance(arm.program, UserProgram)]
        self.own = self.prompts + code
        """What the user ships. The first is the baseline."""

    def arms(self) -> list[PlannedArm]:
        kinds = {"benchmark": self._benchmark, "compare": self._compare, "optimize": self._optimize}
        return kinds[self.job.kind]()

    def _benchmark(self) -> list[PlannedArm]:
        only = self._only()
        return [replace(only, name=BASELINE) if only.origin == "direct" or self.own else only]

    def _compare(self) -> list[PlannedArm]:
        first = (self.own or self._techniques(["direct"]))[0]
        rivals = [arm for arm in self.saved if arm is not first] + self._rivals(self.techniques)
        baseline = replace(first, name=BASELINE)
        return [
            baseline,
            *self.prompts[1:],
            *(with_enforcement_of(baseline, each) for each in rivals),
        ]

    def to_optimize(self) -> PlannedArm:
        start = self._only()
        if start.program.technique == "function":
            raise PromptliftError(
                f"{start.origin} is a function, which has no prompt that an optimizer can reach. "
                "It can be measured and checked. To optimize it, write it as a dspy.Module."
            )
        if not start.program.instructions:
            raise PromptliftError(
                f"{start.origin} has no predictor to optimize. Keep each dspy.Predict as an "
                "attribute of the module."
            )
        return start

    def _optimize(self) -> list[PlannedArm]:
        start = self.to_optimize()
        first = (self.prompts or self.saved or self._techniques(["direct"]))[0]
        baseline = replace(first, name=BASELINE)
        beside = self._rivals(self._techniques(self.job.beside))
        searches = searches_from(replace(start, program=frozen(start.program, self.job)), self.job)
        if start is first:
            baseline.program = searches[0].program
        return [baseline, *(with_enforcement_of(baseline, each) for each in beside), *searches]

    def _only(self) -> PlannedArm:
        first, *others = self.prompts + self.saved + self.techniques or self._techniques(["direct"])
        if others:
            raise PromptliftError(
                f"`{self.job.kind}` takes one --technique, --prompt or --program. "
                "`compare` takes several."
            )
        return first

    def _rivals(self, techniques: list[PlannedArm]) -> list[PlannedArm]:
        """`direct` is a rival only where the user's own has taken its place as the baseline."""
        return [each for each in techniques if self.own or each.origin != "direct"]

    def _techniques(self, names: list[str]) -> list[PlannedArm]:
        return [
            self._arm(name, from_technique(name, self.dataset, self.given.functions))
            for name in expand_techniques(names)
        ]

    def _arm(self, origin: str, program: AnyProgram, is_saved: bool = False) -> PlannedArm:
        own_limit = program.max_tokens if is_saved else None
        ready = ready_to_send(program, own_limit, self.job, self.given, self.dataset, self.model)
        arm = PlannedArm(Path(origin).stem, Path(origin).name, ready, self.model.model)
        chosen = self.job.max_tokens or own_limit or self.model.settings.get("max_tokens")
        arm.has_default_limit = not chosen
        return arm


def with_enforcement_of(baseline: PlannedArm, rival: PlannedArm) -> PlannedArm:
    """The rival enforces a schema as the baseline does, or else formatting would be measured."""
    ours, theirs = rival.program, baseline.program
    if not (isinstance(ours, Program) and isinstance(theirs, Program)):
        return rival
    if ours.enforce_schema == theirs.enforce_schema:
        return rival
    enforcement = theirs.model_dump(include={"enforce_schema", "answer_schema"})
    return replace(rival, program=ours.changed(**enforcement))


def kept_texts(program: AnyProgram, job: Job) -> list[str]:
    texts = []
    for entry in job.keep:
        is_file = "\n" not in entry and os.path.isfile(entry)  # noqa: PTH113 - Path's fails on a long text.
        text = (read_text(Path(entry)) if is_file else entry).strip()
        if not (text and any(text in own for own in program.texts)):
            raise PromptliftError(
                f"--keep {clip(entry)!r} is not in the prompt word for word. Copy the text from "
                "the prompt, or give a file that holds it."
            )
        texts.append(text)
    return texts


def frozen(program: AnyProgram, job: Job) -> AnyProgram:
    """The program with each `--keep` text frozen in the instructions that hold it."""
    for text in kept_texts(program, job):
        for name, instruction in program.instructions.items():
            program = program.keeping(name, [text]) if text in instruction else program
    return program


def searches_from(start: PlannedArm, job: Job) -> list[PlannedArm]:
    searchers: list[OptimizerOptions] = []
    for given in job.searchers or [OptimizerOptions(algo=algo) for algo in job.algo]:
        for algo in OPTIMIZERS if given.algo == "all" else [given.algo]:
            if (searcher := given.model_copy(update={"algo": algo})) not in searchers:
                searchers.append(searcher)
    return [
        replace(
            start,
            name=each.name or optimizer_name(each.algo),
            optimizer=preset(each.algo),
            static=job.static if each.static is None else each.static,
            demos=job.demos if each.demos is None else each.demos,
        )
        for each in searchers
    ]


def optimizer_name(algo: object) -> str:
    return Path(algo.rpartition(".py:")[2]).stem if isinstance(algo, str) else type(algo).__name__


def default_techniques(job: Job, dataset: Dataset) -> list[str]:
    if job.kind != "compare" and dataset.task.technique:
        return [] if job.program or job.prompt or job.prompt_text else [dataset.task.technique]
    has_rivals = job.program or len(job.model) > 1 or len(job.prompt + job.prompt_text) > 1
    return ["literature"] if job.kind == "compare" and not has_rivals else []
