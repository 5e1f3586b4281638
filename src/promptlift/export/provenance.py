"""Where an export came from: its model, its dataset and its figure."""

import re
import textwrap

from promptlift.export.arm import ExportedArm, json_file
from promptlift.export.prompt import ExportedPrompt

UNSAFE_IN_A_COMMENT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def origin(exported: ExportedArm) -> str:
    run, arm = exported.run, exported.arm
    assert arm.quality is not None
    is_held_out = run.kind != "benchmark" and not run.job.develop
    quality, rows = arm.quality, "held-out rows" if is_held_out else "rows"
    figure = (
        f"{arm.name} scored {quality.value:.3f} [{quality.low:.2f}, {quality.high:.2f}] by "
        f"{run.dataset.metric_name} on {run.n:,} {rows} of "
        f"{run.dataset.name}, with {arm.model.name}, in run {run.run_id}."
    )
    if model := run.dataset.labelled_by:
        figure += f" The rows were labelled by {model}, so that is agreement with its replies."
    if judge := run.judge:
        check = "corrected by people's verdicts" if judge.agreement else "unchecked on this run"
        figure += f" The judge was {judge.model.name}, {check}."
    if arm.wording:
        figure += " That is the mean over the task's paraphrases; this is its own wording."
    if arm.gain is None:
        return figure
    return f"{figure} Against the baseline: {arm.gain.value:+.3f}, {arm.verdict or 'no verdict'}."


def header(exported: ExportedArm) -> str:
    """The origin and the notes, as comment lines for Python or YAML."""
    paragraphs = [f"Exported by promptlift. {origin(exported)}", *exported.notes]
    safe = (UNSAFE_IN_A_COMMENT.sub(" ", paragraph) for paragraph in paragraphs)
    wrapper = textwrap.TextWrapper(100, "# ", "# ", break_long_words=False, break_on_hyphens=False)
    return "\n#\n".join(map(wrapper.fill, safe)) + "\n"


def program_file(exported: ExportedPrompt) -> str:
    return f"{header(exported)}\n{exported.program.to_yaml()}"


def record(exported: ExportedArm) -> str:
    """The page that lies beside every export."""
    paragraphs = [
        "# Exported by promptlift",
        *(text.replace("<", "&lt;") for text in (origin(exported), *exported.notes)),
        *[f"```python\n{exported.snippet}\n```"] * bool(exported.snippet),
        "## What it was measured with",
        "A prompt's `settings` are its first request, less the messages.",
        f"```json\n{json_file(exported.measured_with)}```",
    ]
    return "\n\n".join(paragraphs) + "\n"
