"""What a run's figures come to: the verdicts, the winner and the conclusion."""

from collections.abc import Sequence

from promptlift.data import Dataset, Example
from promptlift.data.example import digest, sorted_json
from promptlift.measure.comparable import Conditions, obstacle
from promptlift.measure.metrics import Metric, counts_of
from promptlift.measure.statistics import Comparison, compare, estimate
from promptlift.measure.summary import Repeats
from promptlift.phrasing import counted
from promptlift.records import savings
from promptlift.records.run import Arm, Run

CEILING = 0.95


def quality_of(arm: Arm) -> float:
    return arm.quality.value if arm.quality else 0.0


def conclude(
    run: Run, dataset: Dataset, rows: list[Example], outcomes: Sequence[Sequence[Repeats]]
) -> None:
    """Give each arm its verdict, and the run its winner. If no call was answered, it has none."""
    if all(is_unanswered(run, arm) for arm in run.results):
        reason = outcomes[0][0][0].reason
        run.conclusion = f"No verdict: the server rejected or refused every call. {reason}"
        return
    counts = [counts_of(dataset, rows, own) for own in outcomes]
    groups = [row.group for row in rows]
    baseline, rivals = run.results[0], count_rivals(run)
    for arm, own in zip(run.results[1:], counts[1:], strict=True):
        found = compare(own, counts[0], groups, rivals)
        arm.gain, arm.threshold = found.gain, found.threshold
        arm.verdict = None if obstacle_in(run, arm) else found.verdict
    winner = choose_winner(run)
    if winner is not baseline and rivals > 1:
        winner.quality = estimate(counts[run.results.index(winner)], groups, rivals)


def count_rivals(run: Run) -> int:
    """The arms that might win by luck. A search that changed nothing, and scores alike, cannot."""
    baseline, *rivals = run.results
    copies = (savings.is_unchanged(run, arm) and arm.quality == baseline.quality for arm in rivals)
    return max(1, len(rivals) - sum(copies))


def choose_winner(run: Run) -> Arm:
    """From the arms' figures and verdicts alone, so that it can be done again on corrected ones."""
    job = run.job
    for arm in run.results:
        arm.efficient = not any(dominates(other, arm) for other in run.results)
        arm.payback = savings.payback(run, arm)
        # Unless the user gave a margin, only a much cheaper arm is called `no worse`.
        if arm.verdict and arm.gain and (job.asked_margin or savings.is_much_cheaper(run, arm)):
            arm.verdict = Comparison.of(arm.gain, job.allowed_loss).verdict
    if job.goal == "cheaper":
        winner = savings.cheapest_not_worse(run) or run.results[0]
        run.conclusion = cheaper_conclusion(run, winner)
    else:
        better = (arm for arm in run.results if arm.verdict == "better")
        winner = max(better, key=standing, default=run.results[0])
        run.conclusion = conclusion(run, winner) + cheaper_arm_remark(run, winner)
    run.winner = winner.name
    return winner


def is_unanswered(run: Run, arm: Arm) -> bool:
    declined = sum(arm.error_kinds.get(kind, 0) for kind in ("rejected", "refused"))
    return declined == run.n * run.job.repeats


def conditions_of(run: Run, arm: Arm, rows: Sequence[Example] = ()) -> Conditions:
    """How an arm was measured. Across runs, give the rows on which it is to be compared."""
    task = run.dataset.task
    return Conditions(
        content_hash=run.dataset.content_hash,
        grading_hash=run.dataset.grading_hash,
        graders=sorted({run.dataset.headline, *task.gates}.union(*(row.graders for row in rows))),
        options=digest(sorted_json([str(Metric.of(task)), task.grader_options])),
        groups=len({row.group for row in rows}),
        model=arm.model.name,
        served_by=arm.served_by,
        constrained=arm.constrained,
        unanswered=is_unanswered(run, arm),
    )


def obstacle_in(run: Run, arm: Arm) -> str | None:
    """Why an arm gets no verdict against its run's baseline, if it gets none."""
    baseline = run.results[0]
    if arm is baseline:
        return None
    return obstacle(conditions_of(run, arm), conditions_of(run, baseline))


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
    if all(arm.verdict is None for arm in rivals):
        return f"No verdict: {obstacle_in(run, nearest)}."
    if nearest.program == baseline.program and nearest.model == baseline.model:
        why = f"{nearest.name} found nothing to change"
    elif gain <= 0:
        why = f"no other arm scored above its {quality_of(baseline):.3f}"
    elif nearest.verdict is None:
        why = f"{nearest.name} has no verdict, as {obstacle_in(run, nearest)}"
    else:
        why = f"{nearest.name}'s {gain:+.3f} is within the noise of ±{threshold:.3f}"
    return f"Keep the baseline: {why}."


def cheaper_arm_remark(run: Run, winner: Arm) -> str:
    """A sentence on an arm that would have won as the cheapest, if it is much cheaper."""
    arm = savings.cheapest_not_worse(run)
    if not arm or arm is winner or not savings.is_much_cheaper(run, arm):
        return ""
    lead = "But" if winner is run.results[0] else "Also against the baseline,"
    return f" {lead} {arm.name} is {arm.verdict}, {savings.cost_phrase(run, arm)}."


def cheaper_conclusion(run: Run, winner: Arm) -> str:
    (baseline, *rivals), margin = run.results, run.job.allowed_loss
    if winner is not baseline:
        shown = f", a loss shown to be under {margin:g}" * (winner.verdict == "no worse")
        cost = savings.cost_phrase(run, winner)
        return (
            f"{winner.name} is {winner.verdict} than the baseline, {cost}: "
            f"{run.measure} is {quality_of(winner):.3f} against {quality_of(baseline):.3f} on "
            f"{counted(run.n, 'held-out row')}{shown}."
        )
    cheaper = [arm for arm in rivals if savings.is_cheaper(run, arm)]
    if not cheaper:
        is_same = all(savings.is_unchanged(run, arm) for arm in rivals)
        why = "the search found nothing to cut" if is_same else "no other arm is cheaper"
        return f"Keep the baseline: {why}."
    nearest = max(cheaper, key=standing)
    if not (nearest.verdict and nearest.gain):
        why = f"has no verdict, as {obstacle_in(run, nearest)}"
    elif nearest.gain.value <= -margin:
        why = f"loses {-nearest.gain.value:.3f} in {run.measure}, and the margin is {margin:g}"
    else:
        why = (
            f"scores {nearest.gain.value:+.3f} in {run.measure}, but {counted(run.n, 'row')} "
            f"cannot rule out a loss of {-nearest.gain.low:.2f}, and the margin is {margin:g}. "
            "More rows would settle it"
        )
    return f"Keep the baseline: {nearest.name}, {savings.cost_phrase(run, nearest)}, {why}."
