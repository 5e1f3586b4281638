"""Lets DSPy's optimizers work on a program, through the search's budget and the gateway."""

import gc
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, get_origin

import dspy
from dspy.adapters.base import prompt_to_openai_messages
from dspy.teleprompt.gepa.instruction_proposal import InstructionProposer
from dspy.utils.callback import BaseCallback

from promptlift.data import Example
from promptlift.data.schemas import closed_object
from promptlift.grading import ParsedReply
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome, conclude
from promptlift.measure.runner import Assessor
from promptlift.models.dspy_lm import GatewayLM
from promptlift.optimizers.quiet import QUIET
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram, Program, Result, UserProgram
from promptlift.programs.base import holding
from promptlift.programs.metering import escalating, meter_own_lms, metered
from promptlift.programs.techniques import build
from promptlift.programs.techniques.module import keywords_for
from promptlift.programs.user_inputs import examples_for
from promptlift.programs.user_objects import callable_copy, with_state_of
from promptlift.programs.user_runner import UNREADABLE, crash, result_of

NO_LIMIT = 10**9
TEXT = {"type": "string"}


class Compilation(BaseCallback):
    """A program as DSPy's optimizers take it: a module, examples, a metric and LMs."""

    def __init__(self, program: AnyProgram, search: Search) -> None:
        self.program, self.search = program, search
        self.assess = Assessor(search.train, search.judge)
        self.lm = search.budgeted.lm(**program.settings)
        self.proposer = GatewayLM(search.proposer)
        self.proposer.own_adapter = ProposerAdapter(search, list(program.instructions))
        self.best, self._best_standing = program, (0, -1.0)
        self._validation: set[str] | None = None
        self._evaluated: set[str] = set()
        self._candidates: dict[str, AnyProgram | None] = {}

    @staticmethod
    def of(program: AnyProgram, search: Search) -> "Compilation":
        if isinstance(program, Program):
            return PromptCompilation(program, search)
        return ModuleCompilation(program, search)

    def module(self) -> dspy.Module:
        raise NotImplementedError

    def program_of(self, module: Any) -> AnyProgram:
        raise NotImplementedError

    def examples(self, rows: Sequence[Example]) -> list[dspy.Example]:
        examples = self._examples(rows)
        for example, row in zip(examples, rows, strict=True):
            example._row = row
        return examples

    def _examples(self, rows: Sequence[Example]) -> list[dspy.Example]:
        raise NotImplementedError

    def _result(self, row: Example, prediction: Any) -> Result:
        raise NotImplementedError

    def _ideal_reply(self, row: Example) -> str | None:
        return self.search.train.ideal_reply(row)

    def outcome(self, row: Example, prediction: Any) -> Outcome:
        with escalating():
            result = self._result(row, prediction)
            return conclude(result, self.assess(row, result))

    def metric(
        self, gold: Any, pred: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None
    ) -> dspy.Prediction:
        """The task's graders as a DSPy metric. Their reason is GEPA's feedback."""
        outcome = self.outcome(gold._row, pred)
        ideal = outcome.quality < 1 and self._ideal_reply(gold._row)
        wanted = f" The right reply is: {ideal}" if ideal else ""
        return dspy.Prediction(score=outcome.quality, feedback=outcome.reason + wanted)

    def instruction_proposer(self) -> Any:
        return InstructionProposer(adapter=self.proposer.own_adapter)

    def compares_on(self, rows: Sequence[Example]) -> None:
        """Let only scores on these rows choose the best candidate."""
        self._validation = {row.id for row in rows}

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        rows, module = inputs.get("devset") or instance.devset, inputs["program"]
        with escalating():
            candidate = self.program_of(module) if isinstance(module, dspy.Module) else None
        self._candidates[call_id] = candidate
        key = repr((candidate, [id(row) for row in rows]))
        if candidate is None or key not in self._evaluated:
            self.search.require(len(rows) * self.search.calls_per_row(self.program))
        self._evaluated.add(key)

    def on_evaluate_end(self, call_id: str, outputs: Any, exception: Any = None) -> None:
        """Keep the best on the most rows: a search that runs out of budget returns nothing."""
        candidate = self._candidates.pop(call_id, None)
        if candidate is None or exception is not None or outputs is None:
            return
        rows = [example._row for example, _, _ in outputs.results if hasattr(example, "_row")]
        if self._validation not in (None, {row.id for row in rows}):
            return
        score, train = outputs.score / 100, self.search.train
        if metrics.Metric.of(train.task).kind != metrics.MEAN:
            # DSPy can only average rows, so candidates are told apart by the real metric here.
            given = (pred[0] if isinstance(pred, tuple) else pred for _, pred, _ in outputs.results)
            score = metrics.quality(train, rows, list(map(self.outcome, rows, given)))
        if (len(rows), score) > self._best_standing:
            self.best, self._best_standing = candidate, (len(rows), score)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The setting for `compile`: metered, and ended cleanly by the budget."""
        callbacks = [*dspy.settings.callbacks, self]
        settings = {"callbacks": callbacks, "max_errors": NO_LIMIT, QUIET: True}
        with suppress(BudgetSpent), metered(self.search.budgeted, self.lm, **settings):
            try:
                yield
            except BaseException as error:
                # A progress bar that was cut short prints when it is freed, so free it in here.
                traceback.clear_frames(error.__traceback__)
                gc.collect()
                raise


class PromptCompilation(Compilation):
    program: Program

    def module(self) -> dspy.Module:
        return build(self.program)

    def program_of(self, module: Any) -> Program:
        return module.to_program()

    def _examples(self, rows: Sequence[Example]) -> list[dspy.Example]:
        calls = ((keywords_for(row, self.program), self._ideal_reply(row) or "") for row in rows)
        return [
            dspy.Example({**given, "output": gold}).with_inputs(*given) for given, gold in calls
        ]

    def _result(self, row: Example, prediction: Any) -> Result:
        trace = dict(prediction) if isinstance(prediction, dspy.Example) else {}
        output, error = trace.pop("output", ""), trace.pop("error", None)
        return Result(output, [], trace, parse_error=error)

    def _ideal_reply(self, row: Example) -> str | None:
        return self.search.ideal_reply(self.program, row)


class ModuleCompilation(Compilation):
    program: UserProgram

    def __init__(self, program: UserProgram, search: Search) -> None:
        super().__init__(program, search)
        self._given: list[tuple[dict[str, Any], Example]] = []
        self._calls: dict[str, dict[str, Any]] = {}

    def module(self) -> dspy.Module:
        module = callable_copy(self.program)
        module._compiled, module._is_program = False, True
        meter_own_lms(module, self.search.client.pool)
        for name, predictor in module.named_predictors():
            predictor._kept = self.program.kept(name)
        return module

    def program_of(self, module: Any) -> UserProgram:
        return with_state_of(self.program, module)

    def on_module_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if kept := getattr(instance, "_kept", None):
            signature = instance.signature
            if (whole := holding(signature.instructions, kept)) != signature.instructions:
                instance.signature = signature.with_instructions(whole)
        if getattr(instance, "_is_program", False):
            self._calls[call_id] = inputs.get("kwargs", inputs)

    def on_module_end(self, call_id: str, outputs: Any, exception: Any = None) -> None:
        """DSPy would score a fault in the user's code as 0, and go on."""
        inputs = self._calls.pop(call_id, None)
        if inputs is None or not isinstance(exception, Exception):
            return
        rows = (row for given, row in self._given if repr(given) == repr(inputs))
        if not isinstance(exception, UNREADABLE) and (row := next(rows, None)):
            with escalating():
                raise crash(self.program, row, self.search.train, exception) from exception

    def _examples(self, rows: Sequence[Example]) -> list[dspy.Example]:
        examples = examples_for(self.program.attached, rows, self.search.train)
        self._given += [
            (dict(each.inputs()), row) for each, row in zip(examples, rows, strict=True)
        ]
        return examples

    def _result(self, row: Example, prediction: Any) -> Result:
        is_missing = prediction is None or (
            isinstance(prediction, dspy.Example) and not len(prediction)
        )
        if is_missing or hasattr(prediction, "completion_text"):
            return Result("", [], parse_error="DSPy could not read the reply.")
        return result_of(prediction, row, self.search.train)


class ProposerAdapter(dspy.JSONAdapter):
    """DSPy's own proposer prompts, held to a schema, and read so that a weak model gets by."""

    def __init__(self, search: Search, predictors: list[str]) -> None:
        super().__init__()
        self.search, self.predictors = search, predictors

    def __call__(self, lm: Any, lm_kwargs: Any, signature: Any, demos: Any, inputs: Any) -> Any:
        # SIMBA asks for a text for each predictor, and all else that is asked for is one text.
        outputs = signature.output_fields.items()
        by_predictor = {name for name, field in outputs if get_origin(field.annotation) is dict}
        each = closed_object(dict.fromkeys(self.predictors, TEXT))
        schema = closed_object(
            {name: each if name in by_predictor else TEXT for name, _ in outputs}
        )
        messages = prompt_to_openai_messages(self.format(signature, demos, inputs))
        with escalating():
            reply = self.search.propose(messages, schema)
        # With nothing usable, the instruction that was to be improved is proposed again.
        text = reply or inputs.get("basic_instruction") or inputs.get("current_instruction", "")
        data = ParsedReply(reply).data if reply else None
        fields = data if isinstance(data, dict) else {}
        read: dict[str, Any] = {name: str(fields.get(name) or text) for name, _ in outputs}
        for name in by_predictor:
            given = fields.get(name)
            texts = given if isinstance(given, dict) else dict.fromkeys(self.predictors, read[name])
            read[name] = {predictor: str(own) for predictor, own in texts.items() if own}
        return [read]
