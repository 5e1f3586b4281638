"""Stored runs, ranked by model and program among those that were measured alike."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from promptlift.data.example import digest, sorted_json
from promptlift.grouping import grouped
from promptlift.history.results import RunArm, whose_figures
from promptlift.measure.comparable import Conditions, obstacle
from promptlift.measure.judged import Judged, corrected_gain
from promptlift.measure.ratios import Counts
from promptlift.measure.statistics import Comparison, Estimate, compare
from promptlift.phrasing import counted
from promptlift.records.findings import CEILING, conditions_of, standing
from promptlift.records.run import Run
from promptlift.records.store import Store

Scores = list[Counts] | Judged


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
    corrected: bool | None = None
    """Whether people's verdicts correct a judge's figures. None where code graded."""
    saturated: bool
    note: str | None
    apart: str | None = None
    """Why its entries are not on an earlier board of the same protocol."""
    entries: list[Place]


def leaderboard(dataset: str | Path | None = None) -> list[Board]:
    """A board for each dataset version and protocol, the one with the latest run first."""
    names = {str(dataset), Path(dataset).stem} if dataset else set()
    with Store() as store:
        runs = [run for run in store.runs() if not names or run.dataset.name in names]
        return boards_of(runs, store)


def boards_of(runs: Iterable[Run], store: Store) -> list[Board]:
    ranked = (run for run in runs if run.status == "complete" and run.measure == "quality")
    alike = grouped((_protocol_of(run, store), run) for run in ranked)
    return [
        _board(results, store, apart)
        for each in alike.values()
        for results, apart in _comparable_sets(each)
    ]


def _protocol_of(run: Run, store: Store) -> str:
    """Equal for runs that measured the same rows in the same way."""
    dataset, job, rows = run.dataset, run.job, sorted(store.groups(run.run_id))
    way = job.repeats, job.paraphrases, _is_corrected(run)
    return digest(sorted_json([dataset.name, dataset.content_hash, rows, *way]))


def _is_corrected(run: Run) -> bool | None:
    return bool(run.judge.agreement) if run.judge else None


def _comparable_sets(runs: list[Run]) -> list[tuple[list[RunArm], str | None]]:
    """The arms, newest first, in sets that may be ranked, each with why it is not in the first."""
    sets: list[tuple[list[RunArm], list[Conditions], str | None]] = []
    for run in sorted(runs, key=lambda run: run.created, reverse=True):
        for arm in run.results:
            own, apart = conditions_of(run, arm), None
            for results, others, _ in sets:
                reason = next(filter(None, (obstacle(own, other) for other in others)), None)
                if not reason:
                    results.append(RunArm(run, arm))
                    others += [own] * (own not in others)
                    break
                apart = apart or f"Ranked apart from the board above: {reason}."
            else:
                sets.append(([RunArm(run, arm)], [own], apart))
    return [(results, apart) for results, _, apart in sets]


def _board(results: list[RunArm], store: Store, apart: str | None) -> Board:
    run, entries = results[0].run, _places(results, store)
    best, metric = entries[0].quality.value, results[0].metric
    note = f"Saturated: the best entry scores {best:.3f}, so these rows cannot rank better ones."
    return Board(
        dataset=run.dataset.name,
        content_hash=run.dataset.content_hash,
        headline=run.dataset.headline if metric.is_mean else str(metric),
        n=run.n,
        repeats=run.job.repeats,
        paraphrases=run.job.paraphrases,
        protocol=f"{counted(run.n, 'row')}, {counted(run.job.repeats, 'repeat')}"
        + ", paraphrased" * run.job.paraphrases
        + whose_figures(run),
        corrected=_is_corrected(run),
        saturated=best >= CEILING,
        note=note if best >= CEILING else None,
        apart=apart,
        entries=entries,
    )


def _places(results: list[RunArm], store: Store) -> list[Place]:
    """`results` come newest first, and so does each model and program's history."""
    contenders: dict[tuple[str, str | None, str], dict[str, RunArm]] = {}
    for result in results:
        model, program = result.arm.model, digest(result.arm.program.model_dump_json())
        key = (model.name, model.base_url, program)
        contenders.setdefault(key, {}).setdefault(result.run.run_id, result)
    histories = [list(each.values()) for each in contenders.values()]
    histories.sort(key=lambda history: standing(history[0].arm), reverse=True)
    groups = [group for _, group in sorted(store.groups(results[0].run.run_id))]
    places: list[Place] = []
    leader: Scores = []
    for latest, *earlier in histories:
        arm, scores = latest.arm, _scores(latest, store)
        rivals = len(histories) - 1
        is_tied = bool(places) and _compare(scores, leader, groups, rivals).verdict != "worse"
        if is_tied:
            places[-1].tied = True
        else:
            leader = scores
        places.append(
            Place(
                **dict(_mark(latest)),
                rank=places[-1].rank if is_tied else len(places) + 1,
                tied=is_tied,
                model=arm.model.name,
                program=arm.name,
                origin=arm.origin,
                tokens_per_example=arm.tokens_per_example,
                cost_per_example=arm.cost_per_example,
                history=list(map(_mark, earlier)),
            )
        )
    return places


def _mark(result: RunArm) -> Mark:
    assert result.arm.quality
    return Mark(run_id=result.run.run_id, created=result.run.created, quality=result.arm.quality)


def _scores(result: RunArm, store: Store) -> Scores:
    """In the order of the rows' ids, as two runs may have taken the same rows in another."""
    rows, judged = store.groups(result.run.run_id), result.judged(store)
    order = sorted(range(len(rows)), key=rows.__getitem__)
    return (judged and judged.on(order)) or result.counts(store, order)


def _compare(ours: Scores, theirs: Scores, groups: list[str], rivals: int) -> Comparison:
    if isinstance(ours, Judged) and isinstance(theirs, Judged):
        return corrected_gain(ours, theirs, groups, rivals)
    assert isinstance(ours, list) and isinstance(theirs, list)
    return compare(ours, theirs, groups, rivals)
