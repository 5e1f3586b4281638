"""The techniques, each with what is known of it on one model and dataset."""

from typing import Any, Literal

from pydantic import BaseModel

from promptlift.measure.statistics import Estimate, Verdict
from promptlift.options import TechniqueOptions
from promptlift.programs import technique_names, template
from promptlift.programs.library import LITERATURE
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store
from promptlift.running.arms import BASELINE
from promptlift.running.loading import load_data


class TechniqueRecord(BaseModel):
    name: str
    description: str
    paper: str
    most_calls: int
    """The cap on calls for one row."""
    literature: bool
    """Whether `--techniques literature` has it."""
    status: Literal["measured", "prior only"] = "prior only"
    quality: Estimate | None = None
    verdict: Verdict | None = None
    n: int | None = None
    model: str | None = None
    run_id: str | None = None


def list_techniques(options: TechniqueOptions) -> list[TechniqueRecord]:
    arms = measured_arms(options) if options.dataset else []
    # The run with the most rows speaks for a technique, and the newest among equals.
    arms.sort(key=lambda pair: (pair[0].n, pair[0].created))
    figures = {arm.origin: figures_of(run, arm) for run, arm in arms}
    return [
        TechniqueRecord(
            name=name,
            literature=name in LITERATURE,
            most_calls=program.most_calls,
            **program.model_dump(include={"description", "paper"}),
            **figures.get(name, {}),
        )
        for name in technique_names()
        for program in [template(name)]
    ]


def measured_arms(options: TechniqueOptions) -> list[tuple[Run, Arm]]:
    """The arms that no optimizer changed, in complete runs of this model and dataset version."""
    version = load_data(options).content_hash
    with Store() as store:
        runs = [run for run in store.runs() if run.dataset.content_hash == version]
    servers = {url.rstrip("/") for url in options.base_url}
    arms = [
        (run, arm)
        for run in runs
        for arm in run.results
        if run.status == "complete"
        and (run.kind != "optimize" or arm.name == BASELINE)
        and (not servers or servers & {url.rstrip("/") for url in run.job.base_url})
    ]
    wanted = options.model or next((arm.model.name for _, arm in arms), None)
    return [
        (run, arm) for run, arm in arms if wanted == arm.model.name or [wanted] == run.job.model
    ]


def figures_of(run: Run, arm: Arm) -> dict[str, Any]:
    return {
        "status": "measured",
        "quality": arm.quality,
        "verdict": arm.verdict,
        "n": run.n,
        "model": arm.model.name,
        "run_id": run.run_id,
    }
