"""Fills in a run's record."""

import getpass
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version

from promptlift.data import Dataset, Example
from promptlift.data.example import digest
from promptlift.measure.summary import Figures
from promptlift.models.endpoint import without_credentials
from promptlift.options import Job
from promptlift.records import findings
from promptlift.records.run import Arm, DatasetRecord, ModelRecord, Run
from promptlift.records.store import Store
from promptlift.running.arms import PlannedArm

LIBRARIES = ("promptlift", "dspy", "gepa", "litellm", "openvino-genai")


def blank_run(run_id: str, job: Job, dataset: Dataset, rows: list[Example]) -> Run:
    run = Run(
        run_id=run_id,
        kind=job.kind,
        created=datetime.now(UTC),
        n=len(rows),
        groups=len({row.group for row in rows}),
        dataset=DatasetRecord(
            name=dataset.name,
            content_hash=dataset.content_hash,
            rows=len(dataset),
            train=len(dataset.train),
            held_out=len(dataset.held_out),
            headline=dataset.headline or "",
            task=dataset.task,
            about=dataset.about,
            private=dataset.private,
        ),
        job=job.model_copy(update={"base_url": list(map(without_credentials, job.base_url))}),
        versions={library: version(library) for library in LIBRARIES},
    )
    with suppress(OSError, KeyError):  # A container's user may have no name.
        run.ran_by = getpass.getuser()
    return run


def arm_of(entry: PlannedArm, figures: Figures | None = None) -> Arm:
    return Arm(
        name=entry.name,
        origin=entry.origin,
        model=ModelRecord.model_validate(entry.model, from_attributes=True),
        program=entry.program,
        search=entry.log,
        **dict(figures or {}),
    )


def finish(run: Run, dataset: Dataset, rows: list[Example], store: Store) -> None:
    """Complete a judged run with what depends on the store that keeps it."""
    held_out = "".join(sorted(row.fingerprint for row in dataset.held_out))
    contest = digest(ascii([(arm.model.name, arm.program) for arm in run.results]))
    run.picks = store.count_picks(digest(held_out), None if run.kind == "benchmark" else contest)
    run.constant_score = dataset.constant_score_on(rows)
    run.notes = list(findings.caveats(run, dataset, rows))
    run.status = "complete"
    store.save_programs(run)
