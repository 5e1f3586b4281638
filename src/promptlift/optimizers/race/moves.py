"""The changes that a race tries, in order. Each is made to the best program so far."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

from promptlift.data import Example
from promptlift.optimizers.descriptions import describe_gold, describe_values, subject_of
from promptlift.optimizers.race.confusions import Pair, confusions, contrast
from promptlift.optimizers.race.contest import Candidate, Contest
from promptlift.optimizers.race.demos import ModuleDemos, PromptDemos
from promptlift.optimizers.race.techniques import techniques
from promptlift.optimizers.rewriting import new_rules, told
from promptlift.phrasing import counted, listing
from promptlift.programs import Program

Lesson = Callable[[], Iterator[Candidate]]

FAILURES_SHOWN = 4
FEW_LABELS = 4
WORKED_OUT = ("number", "code", "project")
"""Answers that are worked out. A demo of the bare gold may teach a model to skip the work."""


class Moves:
    def __init__(self, contest: Contest, rows: list[Example]) -> None:
        self.contest, self.rows, self.search = contest, rows, contest.search
        kind: Any = PromptDemos if isinstance(contest.start, Program) else ModuleDemos
        self.demos = kind(contest.start, rows, self.search)
        self.contrasted: set[Pair] = set()

    @property
    def leader(self) -> Any:
        return self.contest.leader

    def take_likely(self) -> None:
        for candidates in self.openings():
            for candidate in islice(candidates, 1):
                if candidate.is_likely:
                    self.contest.take_untested(candidate)

    def test_all(self) -> str:
        """Returns why it stopped."""
        for candidates in [*self.openings(), self.technique(), self.more_demos()]:
            self.keep_first(candidates)
        self.learn_from_errors()
        return self.why_stopped()

    def learn_from_errors(self) -> None:
        names = list(reversed(self.leader.instructions))
        rules: list[Lesson] = [partial(self.rules, name) for name in names]
        lessons = cycle([self.contrasts, *rules] if self.search.train.task.labels else rules)
        fruitless = 0
        while fruitless < self.search.settings["patience"] * len(names):
            fruitless = 0 if self.keep_first(next(lessons)()) else fruitless + 1

    def keep_first(self, candidates: Iterator[Candidate]) -> bool:
        return self.contest.has_headroom and any(map(self.contest.challenge, candidates))

    def why_stopped(self) -> str:
        rows, wrong = counted(len(self.contest.rows), "train row"), len(self.contest.failures)
        if not self.contest.has_headroom:
            return f"It stopped early: the {rows} that it tests on leave nothing to gain."
        return (
            f"It stopped, as more search would not pay: no rule mended the {wrong} of {rows} that "
            "are still not right."
        )

    def openings(self) -> list[Iterator[Candidate]]:
        """What the rows teach. Many labels take too many fixed demos, and only a line each."""
        steps, labels = [self.first_demos(), self.descriptions()], self.search.train.task.labels
        return steps[::-1] if self.search.static and len(labels or ()) > FEW_LABELS else steps

    def first_demos(self) -> Iterator[Candidate]:
        is_untaught = self.leader is self.contest.start and not self.leader.demo_values
        is_likely = is_untaught and self.search.train.expects not in WORKED_OUT
        for candidate in self.demos.first(self.leader):
            yield candidate._replace(is_likely=is_likely)

    def more_demos(self) -> Iterator[Candidate]:
        """Only where the first ones helped, or where nothing has."""
        if self.leader.demo_values or self.leader is self.contest.start:
            candidates = self.demos.more(self.leader, [row for row, _ in self.contest.failures])
            yield from (each for each in candidates if each.program != self.leader)

    def descriptions(self) -> Iterator[Candidate]:
        # Demos show what a field holds, but too few of them to show every label.
        is_likely = bool(self.search.train.task.labels) or not self.leader.demo_values
        if not (is_likely or self.contest.rows):
            return
        earlier = [name for name in self.leader.instructions if name != self.leader.last_stage]
        texts = {n: describe_values(self.demos.outputs_of(n), self.search) for n in earlier}
        program = told(self.leader, describe_gold(self.rows, self.search))
        for name, text in texts.items():
            program = told(program, text, name)
        if program != self.leader:
            subject = "each predictor's output" if any(texts.values()) else subject_of(self.search)
            yield Candidate(f"a description of {subject}", program, is_likely)

    def technique(self) -> Iterator[Candidate]:
        if isinstance(self.leader, Program):
            candidates = techniques(self.leader, self.contest.failures, self.search)
            yield from (each for each in candidates if self.search.make_room(each.program))

    def contrasts(self) -> Iterator[Candidate]:
        pairs = confusions(self.contest.failures, self.contrasted, self.search.train)
        self.contrasted.update(pairs)
        if text := contrast(pairs, self.rows, self.search):
            what = "how to tell " + listing((f"{one} from {other}" for one, other in pairs), 1)
            failed = list(chain.from_iterable(pairs.values()))
            yield Candidate(what, told(self.leader, text), lesson=text, mends=failed)

    def rules(self, name: str) -> Iterator[Candidate]:
        failed = self.contest.failures
        shown = self.search.random.sample(failed, min(FAILURES_SHOWN, len(failed)))
        if text := new_rules(self.leader, name, shown, self.search):
            where = f" for `{name}`" * (len(self.leader.instructions) > 1)
            program = told(self.leader, text, name)
            yield Candidate(f"rules from its mistakes{where}", program, lesson=text, mends=shown)
