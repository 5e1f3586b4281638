"""The notes that say what limits a run's figures."""

from collections.abc import Iterator

from promptlift.data import Dataset, Example
from promptlift.grading import items
from promptlift.grouping import grouped
from promptlift.measure.metrics import PRECISION, Metric
from promptlift.phrasing import counted
from promptlift.records import savings
from promptlift.records.findings import CEILING, obstacle_in, quality_of
from promptlift.records.run import Run

FEW_ROWS, FEW_GROUPS = 100, 30
WORN_AFTER = 10
"""After so many picks of a winner, the held-out rows are reported as overused."""


def caveats(run: Run, dataset: Dataset, rows: list[Example]) -> Iterator[str]:
    """One line for each thing that limits the figures."""
    baseline = run.results[0]
    if model := run.dataset.labelled_by:
        yield (
            f"The rows are model-labelled: their gold is the baseline's own replies, from {model}. "
            "So the figures are agreement with it, and do not say who is right. The baseline's "
            "own figure is how well it agrees when it is asked again."
        )
    is_for_cost = run.job.goal == "cheaper"
    if is_for_cost and len(run.model_names) > 1 and not savings.is_priced(run):
        yield (
            "Cost was counted in tokens, which hides that a smaller model's are cheaper. Give one "
            "--price for each --model."
        )
    if baseline.quality and (run.n < FEW_ROWS or run.groups < FEW_GROUPS):
        width = baseline.quality.high - baseline.quality.low
        yield (
            f"Only {counted(run.n, 'row')} in {counted(run.groups, 'group')} "
            f"{'was' if run.n == 1 else 'were'} scored, so the interval is {width:.2f} wide and "
            f"small gains cannot show. Aim for {FEW_ROWS} rows in {FEW_GROUPS} groups."
        )
    if is_extraction(dataset, rows) and all(items(row.expected) for row in rows):
        yield "No scored row has an empty answer, so a prompt that invents items goes unpunished."
    if quality_of(baseline) >= CEILING and not is_for_cost:
        yield (
            f"{baseline.name} is at the ceiling ({quality_of(baseline):.3f}): these rows leave "
            "little room to show a gain. Add harder ones, or try --goal cheaper."
        )
    if cut_off := sum(arm.error_kinds.get("cut off", 0) for arm in run.results):
        limit = max(arm.program.max_tokens or 0 for arm in run.results)
        replies = counted(cut_off, "reply was", "replies were")
        above = f" above {limit}" if limit else ""
        yield f"{replies} cut off and scored 0. Raise --max-tokens{above}."
    if rejected := sum(arm.error_kinds.get("rejected", 0) for arm in run.results):
        prompts = counted(rejected, "prompt")
        yield f"The server rejected {prompts}, which scored 0. `runs show` says why."
    if refused := sum(arm.error_kinds.get("refused", 0) for arm in run.results):
        replies = counted(refused, "reply was a refusal", "replies were refusals")
        yield f"{replies}, by the model or its filter, and scored 0. `runs show` has the rows."
    unlike = grouped((why, arm.name) for arm in run.results if (why := obstacle_in(run, arm)))
    for why, names in unlike.items():
        yield f"No verdict for {', '.join(names)}: {why}."
    if any(arm.unconstrained for arm in run.results):
        yield (
            "To send no schema to any arm, give the instruction as --prompt."
            if any(arm.constrained for arm in run.results)
            else "The server cannot enforce the answer schema, so its arms all ran unconstrained."
        )
    if run.kind != "benchmark" and (run.picks or 0) >= WORN_AFTER:
        yield (
            f"These held-out rows have now picked a winner {run.picks} times and are wearing out: "
            "gains on them may be luck. Try ideas with --develop, and add fresh rows."
        )
    if run.job.paraphrases and (own := [arm.name for arm in run.results if not arm.wording]):
        yield f"{', '.join(own)} rewrote the instruction, so no paraphrase could take its place."
    metric = Metric.of(dataset.task)
    for arm in run.results if metric.kind == PRECISION else ():
        if arm.labels and not arm.labels.was_given(metric.label):
            yield f"{arm.name} never gives the label, so its precision counts as 0."
    constant = run.constant_score if metric.is_mean else None
    if constant and constant.value >= quality_of(baseline) > 0:
        answer = f" ({constant.answer[:80]})" if constant.answer else ""
        yield (
            f"Always giving the commonest answer{answer} would score {constant.value:.3f} on "
            "these rows."
        )
    yield from (problem.message for problem in dataset.problems)


def is_extraction(dataset: Dataset, rows: list[Example]) -> bool:
    """Whether the gold is lists of found items, which an input might have none of."""
    golds = (
        row.expected.values() if isinstance(row.expected, dict) else [row.expected] for row in rows
    )
    lists_only = all(isinstance(value, list) for gold in golds for value in gold)
    return dataset.headline == "field_f1" and lists_only
