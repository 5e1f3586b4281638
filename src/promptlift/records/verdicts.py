"""People's verdicts on a blind sample of a run's replies, and the figures that they correct."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from promptlift.data.example import digest, folded_text
from promptlift.errors import PromptliftError
from promptlift.judging.case import Case
from promptlift.judging.grader import NAME
from promptlift.judging.judge import Judge
from promptlift.judging.sheet import Verdict
from promptlift.measure.judged import (
    CheckedReply,
    Judged,
    agreement,
    corrected_gain,
    corrected_quality,
    rows_to_verify,
)
from promptlift.phrasing import counted
from promptlift.records import findings
from promptlift.records.judge_notes import judge_notes
from promptlift.records.run import Run, Uncorrected
from promptlift.records.store import Store

SAMPLE_SIZE = 100


class Verification:
    """A judged run's replies as people are shown them. It calls no model.

    The sample is of rows, and holds each arm's first reply to each. `run` is changed in place.
    """

    def __init__(self, store: Store, run: Run) -> None:
        if not run.judge:
            raise PromptliftError(
                f"Run {run.run_id} was graded by code, so there is no judge to check. Verdicts are "
                "for a run with --judge."
            )
        if run.status != "complete":
            raise PromptliftError(f"Run {run.run_id} is incomplete. Run it again to finish it.")
        self.store, self.run, self.record = store.revealing, run, run.judge
        self.rows = self.store.examples(run.run_id)
        self.replies = [self.store.first_replies(run.run_id, at) for at in range(len(run.results))]
        judge = Judge(kind=run.judge.kind, program=run.judge.program)
        self.cases = [
            [judge.case(row.input, row.expected, row.columns, own[at].text) for own in self.replies]
            for at, row in enumerate(self.rows)
        ]

    @classmethod
    def of(cls, store: Store, run_id: str) -> "Verification":
        return cls(store, store.revealing.load(run_id))

    @property
    def verdicts(self) -> dict[str, bool]:
        """Those given so far, by the id of their case."""
        return self.store.verdicts(self.run.run_id)

    @property
    def groups(self) -> dict[str, str]:
        """A name for each case's group, if rows share any. Tuning keeps a group on one side."""
        if self.run.groups == self.run.n:
            return {}
        pairs = zip(self.rows, self.cases, strict=True)
        return {case.id: f"g{digest(row.group)}" for row, own in pairs for case in own}

    def sample(self, size: int = SAMPLE_SIZE) -> list[Case]:
        """Up to this many cases, in the order in which to give verdicts. Equal replies are one."""
        if self.run.dataset.private:
            raise PromptliftError(
                "The dataset is private, so its rows are not written out. Run the same command "
                "without --private, which the cache will answer, and draw the sample from that."
            )
        cases: dict[str, Case] = {}
        for at in self._order:
            # Sorted by a hash, so that a reply's place says nothing of its arm.
            own = dict(sorted((case.id, case) for case in self.cases[at] if case.reply))
            if cases and len(cases) + len(own.keys() - cases.keys()) > size:
                break
            cases |= own
        return list(cases.values())

    def add_file(self, verdicts: Sequence[Verdict]) -> None:
        given: dict[str, bool] = {}
        for each in verdicts:
            if given.setdefault(each.id, each.passes) != each.passes:
                raise PromptliftError(
                    f"Line {each.line} contradicts an earlier verdict on the same reply. Keep one."
                )
        self.add(given)

    def add(self, verdicts: Mapping[str, bool | None]) -> None:
        """Store verdicts by their cases' ids, and the corrected run. None takes a verdict back."""
        if strays := verdicts.keys() - {case.id for own in self.cases for case in own}:
            raise PromptliftError(
                f"{counted(len(strays), 'verdict is on a reply', 'verdicts are on replies')} that "
                f"run {self.run.run_id} did not give. `promptlift verdicts {self.run.run_id}` "
                "draws a sample of its own."
            )
        self.store.save_verdicts(self.run.run_id, verdicts)
        outdated = set(judge_notes(self.run))
        self._correct(self.verdicts)
        others = [note for note in self.run.notes if note not in outdated]
        self.run.notes = [*judge_notes(self.run), *others]
        self.store.save(self.run)

    def judged(self) -> list[Judged]:
        """Each arm's scores from the judge, and from people on the sampled rows."""
        verdicts = self.verdicts
        verified = list(self._verified(verdicts))
        return [self._judged(arm, verified, verdicts) for arm in range(len(self.replies))]

    @cached_property
    def _order(self) -> list[int]:
        """The rows in a random order, less those that the judge was tuned on."""
        tuned_on = set(self.record.program.fitted_on)
        return [
            at
            for at in rows_to_verify(self.rows, len(self.rows), 1)
            if not (tuned_on and tuned_on & {digest(folded_text(c.text)) for c in self.cases[at]})
        ]

    def _verified(self, verdicts: Mapping[str, bool]) -> Iterator[int]:
        """The rows on which every reply has a verdict. An empty reply fails without one."""
        used, is_unbroken = set[str](), True
        for at in self._order:
            ids = {case.id for case in self.cases[at] if case.reply}
            if not ids <= verdicts.keys():
                is_unbroken = False
            elif is_unbroken or ids - used:
                # After a gap, a row that only repeats earlier replies may never have been drawn.
                used |= ids
                yield at

    def _correct(self, verdicts: Mapping[str, bool]) -> None:
        run, record = self.run, self.record
        for arm in run.results:
            for name, value in arm.uncorrected or ():
                setattr(arm, name, value)
            arm.uncorrected = None
        verified = list(self._verified(verdicts))
        checked = {
            case.id: CheckedReply(
                own[at].scores[NAME], verdicts[case.id], len(case.reply), self.rows[at].group
            )
            for at in verified
            for case, own in zip(self.cases[at], self.replies, strict=True)
            if case.reply
        }
        record.verdicts = len(verdicts)
        record.agreement = agreement(list(checked.values())) if checked else None
        record.skipped_rows = len(set(self._order[: len(verified)]) - set(verified))
        if checked:
            self._correct_arms(self.judged())
        findings.choose_winner(run)

    def _judged(self, arm: int, verified: list[int], verdicts: Mapping[str, bool]) -> Judged:
        stored, gates = self.store.scores(self.run.run_id, arm), self.run.dataset.task.gates
        scores, people = [stored[at].quality for at in range(len(self.rows))], {}
        for at in verified:
            reply = self.replies[arm][at]
            meets_gates = all(reply.scores.get(gate, 1) == 1 for gate in gates)
            scores[at] = reply.quality
            people[at] = float(meets_gates and verdicts.get(self.cases[at][arm].id, False))
        return Judged(scores, people)

    def _correct_arms(self, judged: list[Judged]) -> None:
        groups, rivals = [row.group for row in self.rows], findings.count_rivals(self.run)
        for number, (arm, own) in enumerate(zip(self.run.results, judged, strict=True)):
            arm.uncorrected = Uncorrected.model_validate(arm, from_attributes=True)
            arm.quality = corrected_quality(own, groups)
            if number:
                found = corrected_gain(own, judged[0], groups, rivals)
                arm.gain, arm.threshold = found.gain, found.threshold
                arm.verdict = arm.verdict and found.verdict
