"""Runs, as the terminal shows them."""

import re
import textwrap
from collections.abc import Callable, Sequence

from promptlift.data import Example
from promptlift.data.example import as_text
from promptlift.phrasing import counted
from promptlift.programs import Program
from promptlift.records.findings import quality_of, ranked, standing
from promptlift.records.replies import StoredOutcome
from promptlift.records.run import Arm, Run
from promptlift.records.savings import cost_share
from promptlift.report.console import Screen, Styled, excerpt
from promptlift.report.judge import show_correction, show_doubtful_gold
from promptlift.report.provenance import provenance
from promptlift.report.searches import show_searches, show_winner
from promptlift.report.tradeoff import tradeoff_lines
from promptlift.report.wording import (
    ABSENT,
    filled_columns,
    interval,
    model_name,
    number,
    spending,
)

Columns = dict[str, Callable[[Arm], object]]

VERDICT_STYLES = {"better": "bold green", "no worse": "green", "worse": "red"}
MOST_DETAIL_LINES = 40
FIGURES_WIDTH = 57
"""Of the columns beside an arm's name."""


def show_run(screen: Screen, run: Run, *, in_full: bool = False) -> None:
    """The verdict and the next step come first. `runs show` has the run in full."""
    screen.line()
    screen.prose(run.conclusion, "bold")
    if run.winner and run.winner != run.results[0].name:
        form = export_form(run)
        screen.line(f"To use it:   promptlift export {run.run_id} --to {form} --out best")
    if not in_full:
        screen.line(f"For details: promptlift runs show {run.run_id}")
    if run.status == "complete":
        show_arms(screen, run)
        show_costs(screen, run)
        show_wording(screen, run)
        if in_full:
            show_details(screen, run)
        show_correction(screen, run)
        show_searches(screen, run, in_full)
        show_doubtful_gold(screen, run)
    if run.kind == "optimize" and run.winner and (in_full or run.arm().search):
        show_winner(screen, run, in_full)
    screen.line()
    for note in run.notes:
        screen.prose(f"Note: {note}", "yellow")
    screen.prose(f"Spent: {spending(run)}")
    if in_full:
        screen.table(["Provenance", ""], provenance(run).items())


def export_form(run: Run) -> str:
    """The plainest that holds the winner."""
    program = run.arm().program
    if not (isinstance(program, Program) and program.is_single_call):
        return "dspy"
    stage = program.answering
    needs_code = stage.retrieve or stage.spans or stage.calls_tools or program.images
    return "python" if needs_code or run.dataset.has_conversations else "messages"


def show_columns(screen: Screen, run: Run, columns: Columns) -> None:
    """A line for each arm, less the columns that none has a figure for."""
    arms = sorted(run.results, key=standing, reverse=True) if run.kind == "compare" else run.results
    screen.table(*filled_columns(arms, columns))


def folded(name: str, screen: Screen) -> str:
    """A name that is too long for its column, broken where it names its model."""
    if not screen.width:
        return name
    spaced, room = re.sub("(?<=[@/])", " ", name), max(1, screen.width - FIGURES_WIDTH)
    lines = textwrap.fill(spaced, room, break_long_words=False, break_on_hyphens=False)
    return re.sub("(?<=[@/]) ", "", lines)


def show_arms(screen: Screen, run: Run) -> None:
    def verdict(arm: Arm) -> object:
        return Styled(arm.verdict, VERDICT_STYLES.get(arm.verdict, "")) if arm.verdict else ABSENT

    is_starred = run.kind == "compare"
    columns: Columns = {
        "Arm": lambda arm: folded(arm.name, screen) + " *" * (is_starred and arm.efficient),
        f"{run.measure.capitalize()} [95%]": lambda arm: interval(arm.quality),
        "Gain [95%]": lambda arm: interval(arm.gain, signed=True),
        "Verdict": verdict,
    }
    show_columns(screen, run, columns)
    if is_starred:
        screen.line(f"* No other arm beats it on both {run.measure} and tokens.", "dim")


def show_costs(screen: Screen, run: Run) -> None:
    def latency(arm: Arm) -> str:
        return f"{arm.latency.p50:.2f}, {arm.latency.p95:.2f}" if arm.latency else ABSENT

    columns: Columns = {
        "Arm": lambda arm: folded(arm.name, screen),
        "Errors": lambda arm: arm.errors,
        "Tokens\na row": lambda arm: number(arm.tokens_per_example, ",.0f"),
        "$ per\n1,000": lambda arm: number(arm.cost_per_1000, ",.4f"),
        "Cost": lambda arm: f"{cost_share(run, arm):.2f}×" if len(run.results) > 1 else ABSENT,
        "Seconds\np50, p95": latency,
        "Search\ntokens": lambda arm: number(arm.search.tokens if arm.search else None, ","),
    }
    show_columns(screen, run, columns)
    if run.job.goal == "cheaper":
        screen.line()
        for line in tradeoff_lines(run):
            screen.line(line)


def details(arm: Arm, repeats: int) -> dict[str, str]:
    stability = "not measured" if arm.stability is None else number(arm.stability)
    lines = {name: number(value) for name, value in arm.graders.items()}
    lines |= {
        "reliability": number(arm.reliability),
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
            [run.run_id, run.kind, run.dataset.name, model_name(run.results[0].model.name)]
            + ([run.winner, number(quality_of(run.arm()))] if run.winner else [run.status, ABSENT])
            for run in runs
        ),
    )
