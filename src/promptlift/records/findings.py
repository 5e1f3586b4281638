"""What a run's figures come to: verdicts, the winner, and what limits them."""

from collections.abc import Iterator, Sequence

from promptlift.data import Dataset, Example
from promptlift.data.example import digest, sorted_json
from promptlift.grading import items
from promptlift.grouping import grouped
from promptlift.measure.comparable import Conditions, obstacle
from promptlift.measure.metrics import PRECISION, Metric, counts_of
from promptlift.measure.statistics import Comparison, compare, estimate
from promptlift.measure.summary import Repeats
from promptlift.phrasing import counted
from promptlift.records import savings
from promptlift.records.run import Arm, Run

FEW_ROWS, FEW_GROUPS = 100, 30
CEILING = 0.95
WORN_AFTER = 10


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
    baseline, *rivals = run.results
    for arm, own in zip(rivals, counts[1:], strict=True):
        found = compare(own, counts[0], groups, len(rivals))
        arm.gain, arm.threshold = found.gain, found.threshold
        arm.verdict = None if obstacle_in(run, arm) else found.verdict
    winner = choose_winner(run)
    if winner is not baseline and len(rivals) > 1:
        winner.quality = estimate(counts[run.results.index(winner)], groups, len(rivals))


def choose_winner(run: Run) -> Arm:
    """From the arms' figures and verdicts alone, so that it can be done again on corrected ones."""
    job = run.job
    for arm in run.results:
        arm.efficient = not any(dominates(other, arm) for other in run.results)
        arm.payback = savings.payback(run, arm)
        # Unasked, `no worse` is said only where it is news.
        if arm.verdict and arm.gain and (job.asked_margin or savings.is_much_cheaper(run, arm)):
            arm.verdict = Comparison.of(arm.gain, job.allowed_loss).verdict
    if job.goal == "cheaper":
        winner = savings.cheapest_that_holds(run) or run.results[0]
        run.conclusion = cheaper_conclusion(run, winner)
    else:
        better = (arm for arm in run.results if arm.verdict == "better")
        winner = max(better, key=standing, default=run.results[0])
        run.conclusion = conclusion(run, winner) + bargain(run, winner)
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


def bargain(run: Run, winner: Arm) -> str:
    """A sentence on an arm that would have won as the cheapest, if it is much cheaper."""
    arm = savings.cheapest_that_holds(run)
    if not arm or arm is winner or not savings.is_much_cheaper(run, arm):
        return ""
    lead = "But" if winner is run.results[0] else "Also against the baseline,"
    return f" {lead} {arm.name} is {arm.verdict}, {savings.costing(run, arm)}."


def cheaper_conclusion(run: Run, winner: Arm) -> str:
    (baseline, *rivals), margin = run.results, run.job.allowed_loss
    if winner is not baseline:
        shown = f", a loss shown to be under {margin:g}" * (winner.verdict == "no worse")
        return (
            f"{winner.name} is {winner.verdict} than the baseline, {savings.costing(run, winner)}: "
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
    return f"Keep the baseline: {nearest.name}, {savings.costing(run, nearest)}, {why}."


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
    if is_for_cost and len({a.model.name for a in run.results}) > 1 and not savings.is_priced(run):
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
