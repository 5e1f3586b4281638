"""One arm of a stored run, read back in the form in which results are compared."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from promptlift.data import Example
from promptlift.data.example import digest
from promptlift.data.scorer import Scorer
from promptlift.measure.judged import Judged
from promptlift.measure.metrics import Graded, Metric
from promptlift.measure.ratios import Counts
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store
from promptlift.records.verdicts import Verification

CORRECTED, UNCORRECTED = ", corrected by people's verdicts", ", by the judge alone"


class StoredGrade(NamedTuple):
    quality: float
    answer: str


@dataclass(frozen=True)
class RunArm:
    run: Run
    arm: Arm

    @cached_property
    def number(self) -> int:
        return [arm.name for arm in self.run.results].index(self.arm.name)

    @property
    def metric(self) -> Metric:
        return Metric.of(self.run.dataset.task)

    def rows(self, store: Store) -> list[Example]:
        """Whole, even if they are private. They are for pairing, and never to be shown."""
        return store.revealing.examples(self.run.run_id)

    def graded(self, store: Store) -> list[Graded]:
        """Each row of a complete run, by position."""
        grades: list[list[StoredGrade]] = [[] for _ in range(self.run.n)]
        found = store.db.execute(
            "SELECT position, quality, answer FROM outcomes WHERE run = ? AND arm = ? "
            "ORDER BY position, repeat",
            (self.run.run_id, self.number),
        )
        for position, quality, answer in found:
            grades[position].append(StoredGrade(quality, json.loads(answer)))
        if self.metric.is_mean:
            return list(map(Graded.of, grades))
        golds = map(Scorer(self.run.dataset.task).label_of, self.rows(store))
        return list(map(Graded.of, grades, golds))

    def judged(self, store: Store) -> Judged | None:
        """The judge's scores and people's, by position. None unless verdicts correct the run."""
        if not self.arm.uncorrected:
            return None
        return Verification.of(store, self.run.run_id).judged()[self.number]

    def counts(self, store: Store, positions: Sequence[int]) -> list[Counts]:
        """What the rows at these positions add to the run's metric."""
        graded = self.graded(store)
        return self.metric.counts([graded[at] for at in positions])


def whose_figures(run: Run) -> str:
    """A clause to follow a judge's figure. It is empty where code graded."""
    if not run.judge:
        return ""
    return CORRECTED if run.judge.agreement else UNCORRECTED


def variables_of(rows: Sequence[Example]) -> set[str]:
    return {name for row in rows for name in row.variables}


def row_keys(rows: Sequence[Example], variables: Collection[str] | None = None) -> list[str]:
    """Equal for rows that ask the same and expect the same, whatever their id, group and side.

    Where `variables` are given, a row's other variables do not count.
    """
    keys, seen = [], Counter[str]()
    for row in rows:
        own = {k: v for k, v in row.variables.items() if variables is None or k in variables}
        key = digest(replace(row, id="", group="", split="", tags=[], variables=own).content())
        seen[key] += 1
        keys.append(key if seen[key] == 1 else f"{key}-{seen[key]}")
    return keys
