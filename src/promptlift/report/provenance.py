"""Where a run's figures come from."""

from promptlift.phrasing import counted
from promptlift.records.caveats import WORN_AFTER
from promptlift.records.findings import CEILING, quality_of
from promptlift.records.judge_notes import agreed
from promptlift.records.run import JudgeRecord, Run
from promptlift.report.wording import model_name


def provenance(run: Run) -> dict[str, str]:
    """Plain text by heading. It holds no row, no gold and no path."""
    dataset, job = run.dataset, run.job
    about = dataset.about
    held_out_only = run.kind != "benchmark" or any(arm.search for arm in run.results)
    is_public = about.public and not dataset.private
    return {
        "Set": f"{dataset.name}, version {dataset.content_hash}, graded by {dataset.headline}",
        **({"Judge": judged_by(run.judge)} if run.judge else {}),
        "Split": f"{dataset.train:,} train and {dataset.held_out:,} held-out rows; scored "
        f"{run.n:,} {'held-out rows' if held_out_only else 'rows'} in {run.groups:,} groups",
        "Harness": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
        "Repeats": f"{job.repeats} for each row" + ", with paraphrases" * job.paraphrases,
        "Interval": "95%, clustered by group; gains are paired by row",
        "Public": "yes, so a model may have trained on it"
        if is_public
        else "no" + "; private, so its rows and gold are left out" * dataset.private,
        "Canary": about.canary or "none",
        "Saturation": saturation(run),
        "Held-out use": held_out_use(run.picks),
        "Run by": f"{run.ran_by or 'not recorded'}, {run.created:%Y-%m-%d}",
    }


def judged_by(judge: JudgeRecord) -> str:
    checked = "unchecked, so the figures are uncorrected"
    if judge.agreement:
        checked = f"it {agreed(judge.agreement)}, and the figures are corrected"
    return f"{judge.kind}, on {model_name(judge.model.name)}; {checked}"


def saturation(run: Run) -> str:
    if run.status != "complete":
        return "not measured"
    best = max(map(quality_of, run.results))
    return f"{'saturated' if best >= CEILING else 'not saturated'}: the best arm scores {best:.3f}"


def held_out_use(picks: int | None) -> str:
    if picks is None:
        return "not recorded"
    count = f"picked a winner {counted(picks, 'time')}"
    return count + ", so the rows are wearing out" * (picks >= WORN_AFTER)
