"""Stored runs, ranked by model and program among those that were measured alike."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from promptlift.data.example import digest, sorted_json
from promptlift.measure.statistics import Estimate, compare
from promptlift.phrasing import counted
from promptlift.records.findings import CEILING, standing
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store

Measured = tuple[Run, Arm]


class Mark(BaseModel):
    """One measurement of a model and program."""

    run_id: str
    created: datetime
    quality: Estimate


class Place(Mark):
    """A model and program, ranked by its latest measurement and never by its luckiest."""

    rank: int
    """Shared by those within noise of the best of them."""
    tied: bool = False
    model: str
    program: str
    """The arm's name in the run."""
    origin: str
    """The technique or the file that it comes from."""
    tokens_per_example: float | None
    cost_per_example: float | None
    history: list[Mark]
    """Its earlier measurements, the newest first."""


class Board(BaseModel):
    dataset: str
    content_hash: str
    headline: str
    n: int
    repeats: int
    paraphrases: bool
    protocol: str
    """What its runs have in common, in words."""
    saturated: bool
    note: str | None
    entries: list[Place]


def leaderboard(dataset: str | Path | None = None) -> list[Board]:
    """A board for each dataset version and protocol, the one with the latest run first."""
    names = {str(dataset), Path(dataset).stem} if dataset else set()
    with Store() as store:
        runs = [run for run in store.runs() if not names or run.dataset.name in names]
        return boards_of(runs, store)


def boards_of(runs: Iterable[Run], store: Store) -> list[Board]:
    alike: dict[str, list[Run]] = {}
    for run in runs:
        if run.status == "complete":
            rows, dataset, job = sorted(store.groups(run.run_id)), run.dataset, run.job
            protocol = (dataset.name, dataset.content_hash, rows, job.repeats, job.paraphrases)
            alike.setdefault(digest(sorted_json(protocol)), []).append(run)
    return [_board(each, store) for each in alike.values()]


def _board(runs: list[Run], store: Store) -> Board:
    run, entries = runs[0], _places(runs, store)
    best = entries[0].quality.value
    note = f"Saturated: the best entry scores {best:.3f}, so these rows cannot rank better ones."
    return Board(
        dataset=run.dataset.name,
        content_hash=run.dataset.content_hash,
        headline=run.dataset.headline,
        n=run.n,
        repeats=run.job.repeats,
        paraphrases=run.job.paraphrases,
        protocol=f"{counted(run.n, 'row')}, {counted(run.job.repeats, 'repeat')}"
        + ", paraphrased" * run.job.paraphrases,
        saturated=best >= CEILING,
        note=note if best >= CEILING else None,
        entries=entries,
    )


def _places(runs: list[Run], store: Store) -> list[Place]:
    contenders: dict[tuple[str, str | None, str], dict[str, Measured]] = {}
    for run in sorted(runs, key=lambda run: run.created, reverse=True):
        for arm in run.results:
            key = (arm.model.name, arm.model.base_url, digest(arm.program.model_dump_json()))
            contenders.setdefault(key, {}).setdefault(run.run_id, (run, arm))
    histories = [list(each.values()) for each in contenders.values()]
    histories.sort(key=lambda history: standing(history[0][1]), reverse=True)
    groups = [group for _, group in sorted(store.groups(runs[0].run_id))]
    places: list[Place] = []
    leader: list[float] = []
    for (run, arm), *earlier in histories:
        scores = _scores(run, arm, store)
        rivals = len(histories) - 1
        is_tied = bool(places) and compare(scores, leader, groups, rivals).verdict != "worse"
        if is_tied:
            places[-1].tied = True
        else:
            leader = scores
        places.append(
            Place(
                **dict(_mark(run, arm)),
                rank=places[-1].rank if is_tied else len(places) + 1,
                tied=is_tied,
                model=arm.model.name,
                program=arm.name,
                origin=arm.origin,
                tokens_per_example=arm.tokens_per_example,
                cost_per_example=arm.cost_per_example,
                history=[_mark(*each) for each in earlier],
            )
        )
    return places


def _mark(run: Run, arm: Arm) -> Mark:
    assert arm.quality
    return Mark(run_id=run.run_id, created=run.created, quality=arm.quality)


def _scores(run: Run, arm: Arm, store: Store) -> list[float]:
    """In the order of the rows' ids, as two runs may have taken the same rows in another."""
    rows, scores = store.groups(run.run_id), store.metric(run.run_id, run.results.index(arm))
    return [scores[at] for at in sorted(scores, key=rows.__getitem__)]
