"""The cuts that make a program cheaper. Each is kept only if its trial holds."""

from collections.abc import Callable, Iterator
from statistics import fmean

from promptlift.data import Example
from promptlift.models.messages import text_of
from promptlift.models.prices import listing
from promptlift.optimizers.cheaper.needed import needless
from promptlift.optimizers.cheaper.parts import Part, parts_of, varied_first, without
from promptlift.optimizers.cheaper.trials import BATCH_ROWS, Trials, saving
from promptlift.optimizers.descriptions import describe_gold
from promptlift.optimizers.race.demos import PromptDemos, retrieves
from promptlift.optimizers.rewriting import told
from promptlift.optimizers.search import BudgetSpent, Change
from promptlift.phrasing import counted
from promptlift.programs import AnyProgram, Program

Candidates = Iterator[tuple[str, AnyProgram]]
"""Each with what it does, in words, and the boldest first."""

LEAST_SAVING = 0.1
"""A smaller share of the cost is not worth a trial's calls, or the risk."""
SHORT_REPLY_TOKENS = 30
EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"]
BREVITY = {
    "asked for the answer alone": "Give only the answer, in the form asked for. Do not explain it.",
    "asked for shorter replies": "Be brief: use as few words as a right and complete reply needs.",
}


class Cuts:
    """`program` is the cheapest so far that holds."""

    def __init__(
        self, program: AnyProgram, trials: Trials, learning: list[Example], keep: list[str]
    ) -> None:
        self.program, self.trials, self.search = program, trials, trials.search
        self.learning, self.keep = learning, list(keep)

    def make_all(self) -> None:
        """Those with the most to save come first, as the budget may not reach the others."""
        self.latest, demos = self.trials.run(self.program), len(self.demos())
        if not self.latest.holds:
            return
        steps: list[tuple[Callable[[], float], Candidates]] = [
            (lambda: self.share_of(self.demos()), self.fewer_demos()),
            (lambda: self.share_of(self.sections()), self.pruned(self.sections, "section")),
            (self.share_of_replies, self.lower_efforts()),
            (self.share_of_replies, self.shorter_replies()),
        ]
        for share, candidates in sorted(steps, key=lambda step: -step[0]()):
            self.take_first(candidates, share())
        # Picking demos to suit the trial's rows flatters it, so that is the last resort.
        if len(self.demos()) == demos:
            self.take_first(self.pruned(self.demos, "demo"), self.share_of(self.demos()))

    def take_first(self, candidates: Candidates, share: float) -> None:
        """`share` is how much of the cost the candidates could save."""
        for what, candidate in candidates if share >= LEAST_SAVING else ():
            if self.take(what, candidate):
                return

    def take(self, what: str, candidate: AnyProgram) -> bool:
        rows = self.trials.rows
        if len(self.search.known(candidate)) < len(rows) and not self.trials.can_afford(candidate):
            raise BudgetSpent
        trial = self.trials.run(candidate)
        saved, gain = saving(trial.outcomes, self.latest.outcomes), trial.gain - self.latest.gain
        if not trial.holds:
            seen = counted(len(trial.outcomes), "train row")
            self.search.note(f"Not kept, as it lost {-trial.gain:.3f} on {seen}: {what}.")
        elif saved < LEAST_SAVING:
            self.search.note(f"Not kept, as it saved too little: {what}.")
        else:
            change = Change(what=what, train_gain=gain, rows=len(rows), saving=saved)
            self.search.log.changes.append(change)
            self.program, self.latest = candidate, trial
        return self.latest is trial

    def demos(self) -> list[Part]:
        return [part for part in parts_of(self.program, self.keep) if part.answer is not None]

    def sections(self) -> list[Part]:
        return [part for part in parts_of(self.program, self.keep) if part.answer is None]

    def fewer_demos(self) -> Candidates:
        demos = varied_first(self.demos())
        bare, all_of_them = without(self.program, demos), counted(len(demos), "demo")
        yield f"dropped {all_of_them}", bare
        if not self.trials.can_afford(bare, BATCH_ROWS):
            raise BudgetSpent
        text = describe_gold(self.learning, self.search)
        if text and len(text) < sum(len(demo.text) for demo in demos):
            self.keep.append(text)  # Rows too few to show every label would have lines cut.
            yield f"replaced {all_of_them} with short descriptions", told(bare, text)
        quarter, half = len(demos) // 4, len(demos) // 2
        yield from self.only_the_first(quarter, demos)
        if isinstance(bare, Program) and not retrieves(self.program):
            for each in PromptDemos(bare, self.learning, self.search).nearest(bare, quarter):
                yield f"replaced {all_of_them} with {each.what}", each.program
        yield from self.only_the_first(half * (half > quarter), demos)

    def only_the_first(self, count: int, demos: list[Part]) -> Candidates:
        if count:
            what = f"dropped {len(demos) - count} of {counted(len(demos), 'demo')}"
            yield what, without(self.program, demos[count:])

    def pruned(self, parts: Callable[[], list[Part]], noun: str) -> Candidates:
        of_all = counted(len(parts()), noun)
        if gone := needless(self.program, parts(), self.trials):
            yield f"dropped {len(gone)} of {of_all}", without(self.program, gone)
        elif not self.trials.can_afford(self.program, BATCH_ROWS):
            raise BudgetSpent
        else:
            self.search.note(f"The rows need every {noun} that is left.")

    def lower_efforts(self) -> Candidates:
        """Only efforts that the model is known to take, since a refusal would end the run."""
        model, params = self.search.model, self.program.params
        effort = params.get("reasoning_effort", "medium" if model.provider.traits.thinks else None)
        listed = listing(model.name)
        for lower in EFFORTS[: EFFORTS.index(effort)] if effort in EFFORTS else ():
            if lower in ("low", "medium", "high") or listed.get(
                f"supports_{lower}_reasoning_effort"
            ):
                lowered = self.program.changed(params=params | {"reasoning_effort": lower})
                yield f"lowered the reasoning effort to {lower}", lowered

    def shorter_replies(self) -> Candidates:
        replies = [call.reply for outcome in self.latest.outcomes for call in outcome.calls]
        if (
            fmean(each.output_tokens - each.reasoning_tokens for each in replies)
            > SHORT_REPLY_TOKENS
        ):
            for what, text in BREVITY.items():
                self.keep.append(text)
                yield what, told(self.program, text)

    def share_of_replies(self) -> float:
        """Of the cost."""
        outcomes, price = self.latest.outcomes, self.search.model.price
        if price and (cost := sum(each.cost or 0 for each in outcomes)):
            return price.cost(0, sum(each.output_tokens for each in outcomes)) / cost
        return sum(each.output_tokens for each in outcomes) / (sum(e.tokens for e in outcomes) or 1)

    def share_of(self, parts: list[Part]) -> float:
        """About how much of the cost these parts are."""
        calls = (call for outcome in self.latest.outcomes for call in outcome.calls)
        sent = sum(len(text_of(message)) for call in calls for message in call.request.messages)
        size = sum(len(part.text) for part in parts) * len(self.latest.outcomes)
        return (1 - self.share_of_replies()) * size / sent if sent else 0.0
