"""Fills in a run's record."""

import getpass
import re
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, distribution
from urllib.parse import urlsplit

from promptlift.data import Dataset, Example
from promptlift.data.example import digest
from promptlift.measure.summary import Figures
from promptlift.models import Ledger
from promptlift.models.endpoint import without_credentials
from promptlift.options import Job
from promptlift.records import privacy
from promptlift.records.caveats import caveats
from promptlift.records.judge_notes import judge_notes
from promptlift.records.run import Arm, DatasetRecord, ModelRecord, Run
from promptlift.records.store import Store
from promptlift.records.uses import count_uses
from promptlift.running.arms import PlannedArm

LIBRARIES = ("promptlift", "dspy", "gepa", "litellm", "openvino-genai")
PUBLIC_QUERY = {"api-version", "api_version", "deployment", "model", "region", "version"}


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
            grading_hash=dataset.grading_hash,
            rows=len(dataset),
            train=len(dataset.train),
            held_out=len(dataset.held_out),
            headline=dataset.headline or "",
            task=dataset.task,
            about=dataset.about,
            private=dataset.private,
            has_conversations=any(row.conversation for row in rows),
        ),
        job=recorded_job(job),
    )
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):  # Some platforms have no OpenVINO.
            run.versions[library] = version_of(library)
    with suppress(OSError, KeyError):  # A container's user may have no name.
        run.ran_by = getpass.getuser()
    return run


def version_of(library: str) -> str:
    """`importlib.metadata.version` parses the README that follows, which slows a short run."""
    found = re.search(r"^Version: (.+)", distribution(library).read_text("METADATA") or "", re.M)
    return found[1] if found else "unknown"


def recorded_job(job: Job) -> Job:
    """With a reference in place of each object, and no key. The store keeps the verdicts."""
    addresses = {"base_url": list(map(recorded_address, job.base_url))}
    return Job.model_validate(job.model_dump(mode="json", exclude={"verdicts"}) | addresses)


def recorded_address(url: str) -> str:
    """With the parts of its query that choose a model. Any other may be a key."""
    parts = filter(None, urlsplit(url.strip()).query.split("&"))
    kept = (p if p.partition("=")[0].lower() in PUBLIC_QUERY else "other=withheld" for p in parts)
    return "?".join(filter(None, [without_credentials(url), "&".join(kept)]))


def note_spending(run: Run, ledger: Ledger) -> None:
    run.calls, run.cached, run.tokens = ledger.calls, ledger.cached, ledger.tokens
    run.cost, run.saved = ledger.cost, ledger.saved


def arm_of(arm: PlannedArm, figures: Figures | None = None) -> Arm:
    return Arm(
        name=arm.name,
        origin=arm.origin,
        model=ModelRecord.model_validate(arm.model, from_attributes=True),
        program=arm.program,
        search=arm.log,
        **dict(figures or {}),
    )


def finish(run: Run, dataset: Dataset, rows: list[Example], store: Store) -> None:
    """Complete a judged run with what depends on the store that keeps it."""
    contest = digest(ascii([(arm.model.name, arm.program) for arm in run.results]))
    run.picks = count_uses(store, dataset.held_out, None if run.kind == "benchmark" else contest)
    run.constant_score = dataset.constant_score_on(rows)
    run.notes = [*judge_notes(run), *caveats(run, dataset, rows)]
    given = [arm.program for arm in run.results if not arm.program.fitted_on]
    for arm in run.results:
        if dataset.private and arm.program.fitted_on:
            arm.quotes_a_row = privacy.quotes_a_row(arm.program, dataset, given)
    run.status = "complete"
    store.save_programs(run)
