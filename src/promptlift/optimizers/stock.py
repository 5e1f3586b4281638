"""DSPy's own optimizers, each sized to the budget."""

from typing import Any

from dspy import GEPA, BootstrapFewShot, MIPROv2
from dspy.teleprompt.gepa.instruction_proposal import InstructionProposer
from dspy.utils.callback import BaseCallback

from promptlift.optimizers.bridge import Bridge
from promptlift.optimizers.search import Search
from promptlift.programs import Program


def bootstrap(program: Program, search: Search) -> Program:
    """BootstrapFewShot: the model's own right replies as demos, filled up with labelled rows."""
    if not search.demos:
        search.note("BootstrapFewShot only adds demos, and --no-demos forbids them.")
        return program
    bridge = Bridge(program, search)
    rows = search.random.sample(search.train.examples, len(search.train))
    optimizer = BootstrapFewShot(metric=bridge.metric, metric_threshold=1.0, **search.settings)
    with bridge.compiling():
        trainset = bridge.examples(rows[: search.left // program.most_calls])
        bridge.best = optimizer.compile(program.module(), trainset=trainset).to_program()
    return bridge.best


class FullEvaluations(BaseCallback):
    """Tells the bridge of each candidate that MIPROv2 has scored on all validation rows."""

    def __init__(self, bridge: Bridge) -> None:
        self.bridge = bridge

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        self.candidate = inputs["program"].to_program()

    def on_evaluate_end(self, call_id: str, outputs: Any, exception: Any = None) -> None:
        if exception is None and outputs is not None:
            self.bridge.consider(self.candidate, outputs.score)


def mipro(program: Program, search: Search) -> Program:
    """MIPROv2: a Bayesian search over proposed instructions and bootstrapped sets of demos."""
    settings, bridge = search.settings, Bridge(program, search)
    affordable = search.left // program.most_calls
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    candidates = max(3, min(settings["candidates"], affordable // 20))
    # When no reply is right, every set of demos but two walks all the learning rows.
    learning = learning[: max(2, int(affordable * settings["bootstrap_share"] / (candidates - 2)))]
    optimizer = MIPROv2(
        metric=bridge.metric,
        metric_threshold=1.0,
        prompt_model=bridge.lm,
        task_model=bridge.lm,
        auto=None,
        num_candidates=candidates,
        num_threads=search.model.concurrency,
        max_bootstrapped_demos=settings["max_bootstrapped_demos"] * search.demos,
        max_labeled_demos=settings["max_labeled_demos"] * search.demos,
        seed=search.seed,
    )
    with bridge.compiling(FullEvaluations(bridge)):
        optimizer.compile(
            program.module(),
            trainset=bridge.examples(learning),
            valset=bridge.examples(validation),
            # A repeated trial is free, so there are trials to spare and the budget ends them.
            num_trials=3 * affordable // len(validation) + 1,
            minibatch=False,
            data_aware_proposer=affordable >= 100,
            # The module's source is the same for every task, and would tell the proposer nothing.
            program_aware_proposer=False,
        )
    return bridge.best


class ValidatedCandidates:
    """Tells the bridge of each candidate that GEPA has scored on all validation rows."""

    def __init__(self, bridge: Bridge) -> None:
        self.bridge = bridge

    def on_valset_evaluated(self, event: dict[str, Any]) -> None:
        module = self.bridge.program.module()
        for name, step in module.named_predictors():
            step.signature = step.signature.with_instructions(event["candidate"][name])
        self.bridge.consider(module.to_program(), event["average_score"])


def gepa(program: Program, search: Search) -> Program:
    """GEPA: instructions evolved by reflection on the graders' reasons."""
    settings, bridge = search.settings, Bridge(program, search)
    affordable = search.left // program.most_calls
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    optimizer = GEPA(
        metric=bridge.metric,
        reflection_lm=bridge.lm,
        instruction_proposer=InstructionProposer(adapter=bridge.adapter),
        reflection_minibatch_size=settings["reflection_rows"],
        # GEPA also counts replies that it has seen before, so the budget is what ends it.
        max_metric_calls=2 * affordable,
        num_threads=search.model.concurrency,
        seed=search.seed,
        gepa_kwargs={"callbacks": [ValidatedCandidates(bridge)]},
    )
    with bridge.compiling():
        optimizer.compile(
            program.module(), trainset=bridge.examples(learning), valset=bridge.examples(validation)
        )
    return bridge.best
