"""DSPy's own optimizers: five that are sized to the budget, and any that a user has set up."""

import copy
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dspy
from dspy import GEPA, SIMBA, BootstrapFewShot, InferRules, MIPROv2

from promptlift import usercode
from promptlift.errors import PromptliftError
from promptlift.optimizers.compilation import Compilation
from promptlift.optimizers.search import Search
from promptlift.programs import AnyProgram

FEWEST_BATCH_ROWS = 3


def bootstrap(program: AnyProgram, search: Search) -> AnyProgram:
    """BootstrapFewShot: the model's own right replies as demos, filled up with labelled rows."""
    if not search.demos:
        search.note("BootstrapFewShot only adds demos, and --no-demos forbids them.")
        return program
    task = Compilation.of(program, search)
    rows = search.random.sample(search.train.examples, len(search.train))
    optimizer = BootstrapFewShot(metric=task.metric, metric_threshold=1.0, **search.settings)
    with task.running():
        trainset = task.examples(rows[: search.affordable(program)])
        return task.program_of(optimizer.compile(task.module(), trainset=trainset))
    return program


def mipro(program: AnyProgram, search: Search) -> AnyProgram:
    """MIPROv2: a Bayesian search over proposed instructions and bootstrapped sets of demos."""
    settings, task = search.settings, Compilation.of(program, search)
    affordable = search.affordable(program)
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    candidates = max(3, min(settings["candidates"], affordable // 20))
    # When no reply is right, every set of demos but two walks all the learning rows.
    learning = learning[: max(2, int(affordable * settings["bootstrap_share"] / (candidates - 2)))]
    optimizer = MIPROv2(
        metric=task.metric,
        metric_threshold=1.0,
        prompt_model=task.proposer,
        task_model=task.lm,
        auto=None,
        num_candidates=candidates,
        num_threads=search.model.concurrency,
        max_bootstrapped_demos=settings["max_bootstrapped_demos"] * search.demos,
        max_labeled_demos=settings["max_labeled_demos"] * search.demos,
        seed=search.seed,
    )
    # Optuna draws its first ten trials at random, so small batches leave room for its own choices.
    batch = max(FEWEST_BATCH_ROWS, int(affordable * settings["batch_share"]))
    with task.running(), until_all_are_scored():
        optimizer.compile(
            task.module(),
            trainset=task.examples(learning),
            valset=task.examples(validation),
            # A repeated trial is free, so there are trials to spare and the budget ends them.
            num_trials=2 * affordable // batch + 1,
            minibatch=batch < len(validation),
            minibatch_size=min(batch, len(validation)),
            data_aware_proposer=affordable >= 100,
            # Our techniques' source is the same for every task, and would tell it nothing.
            program_aware_proposer=program.technique == "module" and affordable >= 100,
        )
    return task.best


@contextmanager
def until_all_are_scored() -> Iterator[None]:
    """MIPROv2 raises once every candidate that it has tried has been run on all the rows."""
    try:
        yield
    except ValueError as error:
        if "No valid program found" not in str(error):
            raise


def gepa(program: AnyProgram, search: Search) -> AnyProgram:
    """GEPA: instructions evolved by reflection on the graders' reasons."""
    settings, task = search.settings, Compilation.of(program, search)
    affordable = search.affordable(program)
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    optimizer = GEPA(
        metric=task.metric,
        reflection_lm=task.proposer,
        instruction_proposer=task.instruction_proposer(),
        reflection_minibatch_size=min(settings["reflection_rows"], len(learning)),
        add_format_failure_as_feedback=program.technique == "module",
        # GEPA also counts replies that it has seen before, so the budget is what ends it.
        max_metric_calls=2 * affordable,
        num_threads=search.model.concurrency,
        seed=search.seed,
    )
    task.compares_on(validation)
    with task.running():
        optimizer.compile(
            task.module(), trainset=task.examples(learning), valset=task.examples(validation)
        )
    return task.best


def simba(program: AnyProgram, search: Search) -> AnyProgram:
    """SIMBA: demos and rules from the rows on which sampled runs disagree most."""
    settings, task = search.settings, Compilation.of(program, search)
    affordable, candidates = search.affordable(program), search.settings["candidates"]
    # It ends by running one more than its candidates on every row, and keeps nothing if stopped.
    size = min(len(search.train), int(affordable * settings["final_share"] / (candidates + 1)))
    batch = max(1, min(settings["batch_rows"], size // 2))
    step = batch * (2 * candidates + 1) + candidates + 1
    steps = min(settings["steps"], (affordable - size * (candidates + 1)) // step)
    if not (size and steps > 0):
        search.note("The budget is too small for one step of SIMBA.")
        return program
    optimizer = SIMBA(
        metric=task.metric,
        bsize=batch,
        num_candidates=candidates,
        max_steps=steps,
        max_demos=settings["max_demos"] * search.demos,
        prompt_model=task.proposer,
        num_threads=search.model.concurrency,
    )
    with task.running():
        rows = task.examples(search.random.sample(search.train.examples, size))
        return task.program_of(optimizer.compile(task.module(), trainset=rows, seed=search.seed))
    return program


def infer_rules(program: AnyProgram, search: Search) -> AnyProgram:
    """InferRules: bootstrapped demos, and rules that the proposer draws from labelled rows."""
    settings, task = search.settings, Compilation.of(program, search)
    affordable = search.affordable(program)
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    optimizer = InferRules(
        metric=task.metric,
        metric_threshold=1.0,
        num_candidates=settings["candidates"],
        num_rules=settings["rules"],
        num_threads=search.model.concurrency,
        max_bootstrapped_demos=settings["max_bootstrapped_demos"] * search.demos,
        max_labeled_demos=settings["max_labeled_demos"] * search.demos,
    )
    optimizer.rules_induction_program.teacher_settings = {"lm": task.proposer}
    rows = learning[: max(1, min(settings["rows_shown"], affordable // 4))]
    with task.running():
        optimizer.compile(
            task.module(), trainset=task.examples(rows), valset=task.examples(validation)
        )
    return task.best


def given(optimizer: Any, program: AnyProgram, search: Search) -> AnyProgram:
    """A user's own optimizer, with its own settings, on the train rows."""
    task, name = Compilation.of(program, search), type(optimizer).__name__
    optimizer = with_metered_lms(optimizer, task)
    rows = search.random.sample(search.train.examples, len(search.train))
    examples = task.examples(rows)
    for example, row in zip(examples, rows, strict=True):
        for column in row.columns.keys() - example.keys():  # Its own metric may read any of them.
            example[column] = row.columns[column]
    try:
        with task.running():
            return task.program_of(optimizer.compile(task.module(), trainset=examples))
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = usercode.failure(error, quote=not search.train.private)
        raise PromptliftError(f"{name} raised {cause}. Check its settings.") from error
    search.note(
        f"The budget of {search.budget:,} calls ended {name} early, so this is the best candidate "
        "that it had scored. Raise --budget to let it finish."
    )
    return task.best


def with_metered_lms(optimizer: Any, task: Compilation) -> Any:
    """A copy whose own LMs pass the gateway, and which has the run's metric if it had none."""

    def metered(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: metered(each) for key, each in value.items()}
        return task.search.client.pool.metered(value) if isinstance(value, dspy.BaseLM) else value

    optimizer = copy.copy(optimizer)
    vars(optimizer).update(metered(vars(optimizer)))
    if getattr(optimizer, "metric", True) is None:
        optimizer.metric = lambda gold, pred, trace=None: task.metric(gold, pred).score
    return optimizer


def check_given(optimizer: Any) -> None:
    name, compile = type(optimizer).__name__, getattr(optimizer, "compile", None)
    if inspect.isclass(optimizer) or not callable(compile):
        raise PromptliftError(
            f"{optimizer!r} is no optimizer. Give a name, or an object such as dspy.SIMBA(...)."
        )
    if "trainset" not in inspect.signature(compile).parameters:
        raise PromptliftError(
            f"{name} takes no `trainset`, so it cannot be kept from the held-out rows. Compile "
            "with it yourself, on `load_dataset(...).train`, and `compare` the result."
        )
