"""The list of runs: searched, filtered, sorted and paged."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from promptlift.measure.statistics import Estimate
from promptlift.records.store import Store
from promptlift.web import run_names

PAGE_SIZE = 25
# A whole record holds every prompt and demo, and is slow to parse. This is names and figures only.
SUMMARIES = """
SELECT id, created,
    json_extract(record, '$.kind', '$.dataset.name', '$.dataset.private', '$.winner', '$.calls',
        '$.cost', '$.job.send_key', '$.dataset.labelled_by'),
    (SELECT json_group_array(
        json_extract(value, '$.name', '$.model.name', '$.verdict', '$.quality', '$.gain')
    ) FROM json_each(record, '$.results'))
FROM runs ORDER BY created DESC
"""


class ArmSummary(NamedTuple):
    name: str
    model: str
    verdict: str | None
    quality: Estimate | None
    gain: Estimate | None

    @classmethod
    def of(cls, name: str, model: str, verdict: str | None, *figures: Any) -> "ArmSummary":
        return cls(name, model, verdict, *(Estimate(**each) if each else None for each in figures))


@dataclass
class Summary:
    run_id: str
    created: datetime
    name: str
    arms: list[ArmSummary]
    kind: str
    dataset: str
    private: bool
    winner_name: str | None
    calls: int
    cost: float | None
    is_from_command: bool
    labelled_by: str | None

    @property
    def winner(self) -> ArmSummary | None:
        return next((arm for arm in self.arms if arm.name == self.winner_name), None)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(arm.model for arm in self.arms))

    @property
    def words(self) -> str:
        arms = (arm.name for arm in self.arms)
        return " ".join([self.run_id, self.name, self.kind, self.dataset, *self.models, *arms])

    def figure(self, name: str) -> float:
        found = self.winner and getattr(self.winner, name)
        return found.value if found else -1.0


ORDERS: dict[str, Callable[[Summary], Any]] = {
    "newest": lambda run: -run.created.timestamp(),
    "oldest": lambda run: run.created,
    "quality": lambda run: -run.figure("quality"),
    "gain": lambda run: -run.figure("gain"),
    "cost": lambda run: (-(run.cost or 0), -run.calls),
    "name": lambda run: (run.name or run.dataset).casefold(),
}
OUTCOMES: dict[str, Callable[[Summary], bool]] = {
    "complete": lambda run: bool(run.winner),
    "improved": lambda run: bool(run.winner and run.winner.gain),
    "unfinished": lambda run: not run.winner,
}


class Search(BaseModel):
    q: str = ""
    kind: str = ""
    dataset: str = ""
    outcome: Literal["", "complete", "improved", "unfinished"] = ""
    sort: Literal["newest", "oldest", "quality", "gain", "cost", "name"] = "newest"
    page: int = 1

    def admits(self, run: Summary) -> bool:
        return (
            self.kind in ("", run.kind)
            and self.dataset in ("", run.dataset)
            and (not self.outcome or OUTCOMES[self.outcome](run))
            and all(word in run.words.casefold() for word in self.q.casefold().split())
        )


class History:
    orders, outcomes = list(ORDERS), list(OUTCOMES)

    def __init__(self, store: Store, search: Search) -> None:
        self.search, self.all = search, summaries(store)
        self.found = sorted(filter(search.admits, self.all), key=ORDERS[search.sort])
        self.last = max(1, ceil(len(self.found) / PAGE_SIZE))
        self.number = min(max(search.page, 1), self.last)
        self.shown = self.found[(self.number - 1) * PAGE_SIZE : self.number * PAGE_SIZE]

    @property
    def datasets(self) -> Collection[str]:
        return sorted({run.dataset for run in self.all})


def summaries(store: Store) -> list[Summary]:
    names = run_names.all_names()
    return [
        Summary(
            run_id,
            datetime.fromisoformat(created),
            names.get(run_id, ""),
            [ArmSummary.of(*arm) for arm in json.loads(arms)],
            *json.loads(facts),
        )
        for run_id, created, facts, arms in store.db.execute(SUMMARIES)
    ]
