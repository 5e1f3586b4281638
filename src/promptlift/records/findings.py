"""What a run's figures come to: verdicts, the winner, and what limits them."""

from collections.abc import Iterator

from promptlift.data import Dataset, Example
from promptlift.grading import items
from promptlift.measure.statistics import compare
from promptlift.phrasing import counted
from promptlift.records.run import Arm, Run

FEW_ROWS, FEW_GROUPS = 100, 30
CEILING = 0.95
WORN_AFTER = 10


def quality_of(arm: Arm) -> float:
    return arm.quality.value if arm.quality else 0.0


def judge(run: Run, scores: list[list[float]], groups: list[str]) -> None:
    """Give each arm its verdict against the baseline, and the run its winner."""
    baseline, *rivals = run.results
    for arm, own in zip(rivals, scores[1:], strict=True):
        for field, value in compare(own, scores[0], groups, len(rivals)):
            setattr(arm, field, value)
        if not are_held_alike(arm, baseline):
            arm.verdict = None
    for arm in run.results:
        arm.efficient = not any(dominates(other, arm) for other in run.results)
    better = [arm for arm in rivals if arm.verdict == "better"]
    winner = max(better, key=standing, default=baseline)
    run.winner, run.conclusion = winner.name, conclusion(run, winner)


def are_held_alike(arm: Arm, other: Arm) -> bool:
    """False if only one's answers were held to the schema, so that a gap may be formatting."""
    return not (
        (arm.unconstrained and other.constrained) or (other.unconstrained and arm.constrained)
    )


def standing(arm: Arm) -> tuple[float, float]:
    return quality_of(arm), -(arm.tokens_per_example or 0)


def ranked(run: Run) -> list[Arm]:
    """The baseline, then the rest from the best down."""
    baseline, *rivals = run.results
    return [baseline, *sorted(rivals, key=standing, reverse=True)]


def dominates(arm: Arm, other: Arm) -> bool:
    mine, theirs = standing(arm), standing(other)
    return mine != theirs and mine[0] >= theirs[0] and mine[1] >= theirs[1]


def conclusion(run: Run, winner: Arm) -> str:
    baseline, *rivals = run.results
    if not rivals:
        return f"{winner.name} scores {quality_of(winner):.3f} on {counted(run.n, 'row')}."
    if winner.gain:
        return (
            f"{winner.name} is better than the baseline: {quality_of(winner):.3f} against "
            f"{quality_of(baseline):.3f} on {counted(run.n, 'held-out row')}."
        )
    nearest = max(rivals, key=standing)
    gain, threshold = quality_of(nearest) - quality_of(baseline), nearest.threshold or 0
    if nearest.program == baseline.program and nearest.model == baseline.model:
        why = f"{nearest.name} found nothing to change"
    elif gain <= 0:
        why = f"no other arm scored above its {quality_of(baseline):.3f}"
    elif nearest.verdict is None:
        why = f"only one of it and {nearest.name} was held to the schema, so there is no verdict"
    elif gain <= threshold:
        why = f"{nearest.name}'s {gain:+.3f} is within the noise of ±{threshold:.3f}"
    else:
        why = f"{nearest.name}'s {gain:+.3f} rests on too few groups of rows to rule out chance"
    return f"Keep the baseline: {why}."


def caveats(run: Run, dataset: Dataset, rows: list[Example]) -> Iterator[str]:
    """One line for each thing that limits the figures."""
    baseline = run.results[0]
    if baseline.quality and (run.n < FEW_ROWS or run.groups < FEW_GROUPS):
        width = baseline.quality.high - baseline.quality.low
        yield (
            f"Only {counted(run.n, 'row')} in {counted(run.groups, 'group')} "
            f"{'was' if run.n == 1 else 'were'} scored, so the interval is {width:.2f} wide and "
            f"small gains cannot show. Aim for {FEW_ROWS} rows in {FEW_GROUPS} groups."
        )
    if is_extraction(dataset, rows) and all(items(row.expected) for row in rows):
        yield "No scored row has an empty answer, so a prompt that invents items goes unpunished."
    if quality_of(baseline) >= CEILING:
        yield (
            f"{baseline.name} is at the ceiling ({quality_of(baseline):.3f}): these rows leave "
            "little room to show a gain. Add harder ones."
        )
    if cut_off := sum(arm.error_kinds.get("cut off", 0) for arm in run.results):
        limit = max(arm.program.max_tokens for arm in run.results)
        replies = counted(cut_off, "reply was", "replies were")
        yield f"{replies} cut off and scored 0. Raise --max-tokens above {limit}."
    if rejected := sum(arm.error_kinds.get("rejected", 0) for arm in run.results):
        prompts = counted(rejected, "prompt")
        yield f"The server rejected {prompts}, which scored 0. `runs show` says why."
    if unlike := [arm.name for arm in run.results if not are_held_alike(arm, baseline)]:
        yield (
            f"No verdict for {', '.join(unlike)}: the answer schema was enforced on one side of "
            "the comparison only, so a gap may be formatting. To send no schema to any arm, give "
            "the instruction as --prompt. On one server, --no-cache may be enough."
        )
    elif any(arm.unconstrained for arm in run.results):
        yield "The server cannot enforce the answer schema, so its arms all ran unconstrained."
    if run.kind != "benchmark" and (run.picks or 0) >= WORN_AFTER:
        yield (
            f"These held-out rows have now picked a winner {run.picks} times and are wearing out: "
            "gains on them may be luck. Try ideas with --develop, and add fresh rows."
        )
    if run.job.paraphrases and (own := [arm.name for arm in run.results if not arm.wording]):
        yield f"{', '.join(own)} rewrote the instruction, so no paraphrase could take its place."
    if (constant := run.constant_score) and constant.value >= quality_of(baseline) > 0:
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
