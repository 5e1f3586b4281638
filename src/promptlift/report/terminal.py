"""Runs, as the terminal shows them."""

from collections.abc import Callable, Sequence

from promptlift.data import Example
from promptlift.data.example import as_text
from promptlift.phrasing import counted
from promptlift.records.findings import ranked, standing
from promptlift.records.run import Arm, Run
from promptlift.records.store import StoredOutcome
from promptlift.report.console import Screen, Styled, excerpt
from promptlift.report.judge import show_correction, show_doubtful_gold
from promptlift.report.prompts import prompt_diff, prompt_text
from promptlift.report.provenance import provenance
from promptlift.report.wording import ABSENT, forecast, interval, multiple, number, spending
from promptlift.running.experiment import Experiment

VERDICT_STYLES = {"better": "bold green", "worse": "red"}
DIFF_STYLES = {"+": "green", "-": "red"}
MOST_DETAIL_LINES = 40


def show_setting(screen: Screen, experiment: Experiment) -> None:
    """What is about to be run. The first line names the model."""
    dataset = experiment.dataset
    roles = {experiment.proposer: "Proposer", experiment.judging.model: "Judge"}
    for model in experiment.models:
        screen.line(f"{roles.get(model, 'Model')}: {model.description}")
    screen.line(
        f"Dataset: {dataset.name}, {len(dataset.train):,} train and {len(dataset.held_out):,} "
        f"held-out rows, graded by {dataset.headline}"
    )
    if dataset.about.public and dataset.about.licence:
        screen.line(f"Licence: {dataset.about.licence}. Paper: {dataset.about.paper}", "dim")
    for line in dataset.inferred:
        screen.line(f"Inferred: {line}", "dim")
    for problem in dataset.problems:
        screen.line(f"Check the data: {problem.message}", "yellow")
    screen.line(f"Estimate: {forecast(experiment.plan)}")


def show_run(screen: Screen, run: Run) -> None:
    if run.status == "complete":
        show_arms(screen, run)
        show_details(screen, run)
        show_wording(screen, run)
        show_searches(screen, run)
        show_correction(screen, run)
        show_doubtful_gold(screen, run)
    screen.line()
    screen.line(run.conclusion, "bold")
    for note in run.notes:
        screen.line(f"Note: {note}", "yellow")
    screen.line(f"Spent: {spending(run)}")
    if run.kind == "optimize" and run.winner:
        show_winner(screen, run)
    screen.line()
    screen.line(f"Saved as run {run.run_id}", "dim")


def show_arms(screen: Screen, run: Run) -> None:
    base = run.results[0]
    columns: dict[str, Callable[[Arm], object]] = {
        "Arm": lambda arm: arm.name,
        "Quality [95%]": lambda arm: interval(arm.quality),
    }
    if len(run.results) > 1:
        columns["Gain [95%]"] = lambda arm: interval(arm.gain, signed=True)
        columns["Verdict"] = lambda arm: Styled(
            arm.verdict or ABSENT, VERDICT_STYLES.get(arm.verdict or "", "")
        )
    columns["Reliability"] = lambda arm: number(arm.reliability, ".2f")
    columns["Errors"] = lambda arm: arm.errors
    if run.kind == "compare":
        columns["Arm"] = lambda arm: arm.name + " *" * arm.efficient
        columns["Tokens"] = lambda arm: multiple(arm.tokens_per_example, base.tokens_per_example)
        columns["Time"] = lambda arm: multiple(arm.seconds_per_example, base.seconds_per_example)
        columns["Cost"] = lambda arm: multiple(arm.cost_per_example, base.cost_per_example)
    else:
        columns["Tokens/row"] = lambda arm: number(arm.tokens_per_example, ",.0f")
    arms = sorted(run.results, key=standing, reverse=True) if run.kind == "compare" else run.results
    screen.table(list(columns), ([cell(arm) for cell in columns.values()] for arm in arms))
    if run.kind == "compare":
        screen.line("* No other arm beats it on both quality and tokens.", "dim")


def details(arm: Arm, repeats: int) -> dict[str, str]:
    stability = "not measured" if arm.stability is None else number(arm.stability)
    lines = {name: number(value) for name, value in arm.graders.items()}
    lines |= {
        "stability": stability,
        f"pass^{repeats}": number(arm.pass_all),
        "quality per 1,000 tokens": number(arm.quality_per_1k_tokens),
        "tokens per solved row": number(arm.tokens_per_solved, ",.0f"),
        "model seconds per row": number(arm.seconds_per_example, ".2f"),
    }
    if arm.labels:
        lines["macro-F1"] = number(arm.labels.macro_f1)
        lines |= {f"recall: {label}": number(value) for label, value in arm.labels.recall.items()}
    return lines | {
        f"tag: {tag} ({counted(s.rows, 'row')})": number(s.value) for tag, s in arm.tags.items()
    }


def show_details(screen: Screen, run: Run) -> None:
    """The other graders, labels and tags, for the baseline and the best of the rest."""
    arms = ranked(run)[:4]
    columns = [details(arm, run.job.repeats) for arm in arms]
    names = list(dict.fromkeys(name for column in columns for name in column))
    rows = ([name, *(c.get(name, ABSENT) for c in columns)] for name in names[:MOST_DETAIL_LINES])
    screen.table(["", *(arm.name for arm in arms)], rows)
    if len(names) > MOST_DETAIL_LINES:
        screen.line(f"--json has {len(names) - MOST_DETAIL_LINES} more.", "dim")


def show_wording(screen: Screen, run: Run) -> None:
    rows = [
        [
            arm.name,
            " ".join(number(each.value, ".2f") for each in wording.scores),
            number(wording.spread),
            number(wording.chance),
            "the wording matters" if wording.matters else "within chance",
        ]
        for arm in run.results
        if (wording := arm.wording)
    ]
    if rows:
        screen.table(["Arm", "Quality by wording", "Spread", "By chance, up to", "Verdict"], rows)


def show_provenance(screen: Screen, run: Run) -> None:
    screen.table(["Provenance", ""], provenance(run).items())


def show_searches(screen: Screen, run: Run) -> None:
    for arm in run.results:
        if not (search := arm.search):
            continue
        discarded = f", {search.discarded_proposals} of {search.proposals} proposals unusable"
        screen.line()
        screen.line(
            f"Search by {arm.name}: {search.calls:,} calls, {search.tokens:,} tokens"
            + (discarded if search.discarded_proposals else "")
        )
        for change in search.changes:
            screen.line(
                f"  {change.train_gain:+.3f} seen on {change.rows} train rows: {change.what}"
            )
        for note in search.notes:
            screen.line(f"  {note}")
        for sentence in search.removed:
            screen.line(f"  Removed: {sentence}", "yellow")


def show_winner(screen: Screen, run: Run) -> None:
    baseline, winner = run.results[0], run.arm()
    screen.line()
    if winner.search and baseline.program.technique in ("prompt", "module"):
        screen.line(f"Winning prompt ({winner.name}), as changes to yours:", "bold")
        for line in prompt_diff(baseline.program, winner.program):
            screen.line(line, DIFF_STYLES.get(line[:1], ""))
    else:
        screen.line(f"Winning prompt ({winner.name}):", "bold")
        screen.line(prompt_text(winner.program))
    if winner.search:
        screen.line()
        screen.line(f"Its program is {run.program_path(winner)}", "dim")


def show_worst(screen: Screen, arm: str, rows: Sequence[tuple[Example, StoredOutcome]]) -> None:
    screen.line()
    screen.line(f"Worst rows of {arm}:" if rows else f"{arm} has no failed row.", "bold")
    for example, outcome in rows:
        screen.line()
        screen.line(f"{example.id}: {outcome.quality:.2f}. {excerpt(outcome.reason)}", "red")
        screen.line(f"  input: {excerpt(example.input)}")
        screen.line(f"  gold:  {excerpt(as_text(example.expected))}")
        screen.line(f"  reply: {excerpt(outcome.reply)}")


def show_runs(screen: Screen, runs: Sequence[Run]) -> None:
    if not runs:
        screen.line("No runs yet. Try: promptlift benchmark --dataset entity-extraction")
        return
    screen.table(
        ["Run", "Kind", "Dataset", "Model", "Winner", "Quality"],
        (
            [run.run_id, run.kind, run.dataset.name, run.results[0].model.name]
            + ([run.winner, interval(run.arm().quality)] if run.winner else [run.status, ABSENT])
            for run in runs
        ),
    )
