"""The commands about judges, as Python functions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from promptlift.api import consent
from promptlift.judging.case import Case
from promptlift.judging.sheet import read_verdicts, sheet_text, write_sheet
from promptlift.keywords import File, JudgeKeywords, showing
from promptlift.records.store import Store
from promptlift.records.verdicts import SAMPLE_SIZE, Verification
from promptlift.report.progress import progress
from promptlift.result import Run
from promptlift.running.calibration import Calibration, JudgeCheck


@showing(JudgeKeywords)
def check_judge(
    verdicts: File, *, dry_run: bool = False, **options: Unpack[JudgeKeywords]
) -> JudgeCheck | Any:
    """Measure a judge against people's verdicts and, with `tune`, search for a better one.

    Args:
        verdicts: A file of replies, each with a person's verdict.
        dry_run: Call no model, and return an estimate.

    Example:
        >>> check = promptlift.check_judge("verdicts.csv", tune=True, save="judge.yaml")
        >>> check.agreement["baseline"].kappa
    """
    given = {"verdicts": verdicts, **options}
    is_confirmed = bool(given.pop("yes", False))
    with Calibration(given) as planned:
        if dry_run:
            return planned.plan
        planned.is_confirmed = consent(planned.plan, is_confirmed)
        with progress() as watcher:
            check = planned.result(watcher)
    check.run = Run.of(check.run)
    return check


def sample_replies(
    run: Run | str = "latest", out: File | None = None, size: int = SAMPLE_SIZE
) -> list[Case]:
    """A random sample of a judged run's replies, which does not say which arm gave them.

    Args:
        run: A run, its id, or `latest`.
        out: A new CSV file to write them to, for people to fill in.
        size: The most replies to draw. A larger sample extends a smaller one.

    Example:
        >>> promptlift.sample_replies(run, "verdicts.csv")
    """
    with Store() as store:
        verification = Verification.of(store, id_of(run))
        cases = verification.sample(size)
        if out:
            write_sheet(Path(out), sheet_text(cases, verification.verdicts, verification.groups))
    return cases


def add_verdicts(run: Run | str, verdicts: File | Mapping[str, bool | None]) -> Run:
    """Correct a stored run's figures by people's verdicts, with no call to a model.

    Args:
        run: A run, its id, or `latest`.
        verdicts: The filled-in file, or whether each reply passes, by its `id`.

    Example:
        >>> promptlift.add_verdicts(run, "verdicts.csv").arm("new").verdict
    """
    with Store() as store:
        verification = Verification.of(store, id_of(run))
        if isinstance(verdicts, Mapping):
            verification.add(verdicts)
        else:
            verification.add_file(read_verdicts(verdicts))
        return Run.of(store.load(verification.run.run_id))


def id_of(run: Run | str) -> str:
    return run if isinstance(run, str) else run.run_id
