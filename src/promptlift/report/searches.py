"""What a run's searches did and the prompt that won, as the terminal shows them."""

from promptlift.phrasing import counted
from promptlift.records.run import Run
from promptlift.records.savings import NOT_WORSE
from promptlift.report.console import Screen, Styled, excerpt
from promptlift.report.prompts import prompt_diff, prompt_text
from promptlift.report.wording import dollars

DIFF_STYLES = {"+": "green", "-": "red"}
MOST_PROMPT_LINES = 40
MOST_REMOVED = 5


def show_searches(screen: Screen, run: Run, in_full: bool = True) -> None:
    for arm in run.results:
        if not (search := arm.search):
            continue
        facts = [counted(search.calls, "call")]
        if search.cost is not None:
            facts.append(dollars(search.cost))
        if search.discarded_proposals:
            facts.append(f"{search.discarded_proposals} of {search.proposals} proposals unusable")
        if arm.payback and arm.verdict in NOT_WORSE:
            facts.append(f"paid back after {counted(arm.payback, 'request')}")
        screen.line()
        screen.prose(f"Search by {arm.name}: {', '.join(facts)}")
        for change in search.changes:
            saved = f", saving {change.saving:.0%}" if change.saving else ""
            seen = f"{change.train_gain:+.3f} seen on {change.rows} train rows{saved}"
            screen.prose(f"  {seen}: {change.what}")
        for note in search.notes:
            screen.prose(f"  {note}")
        lines = [f"  Removed: {each if in_full else excerpt(each, 68)}" for each in search.removed]
        show_lines(screen, [Styled(line, "yellow") for line in lines], MOST_REMOVED, in_full)


def shows_diff(run: Run) -> bool:
    """Cuts leave too little of a prompt to be read as changes to it."""
    is_own = run.results[0].program.technique in ("prompt", "module")
    return is_own and run.job.goal == "quality" and bool(run.arm().search)


def show_winner(screen: Screen, run: Run, in_full: bool) -> None:
    baseline, winner = run.results[0], run.arm()
    screen.line()
    if shows_diff(run):
        screen.line(f"Winning prompt ({winner.name}), as changes to yours:", "bold")
        changes = prompt_diff(baseline.program, winner.program)
        if not in_full and len(changes) > MOST_PROMPT_LINES:
            changes = [line for line in changes if line[:1] in DIFF_STYLES]
        lines = [Styled(line, DIFF_STYLES.get(line[:1], "")) for line in changes]
    else:
        screen.line(f"Winning prompt ({winner.name}):", "bold")
        lines = list(map(Styled, prompt_text(winner.program).splitlines()))
    show_lines(screen, lines, MOST_PROMPT_LINES, in_full)
    if winner.search:
        screen.line()
        screen.line(f"Its program is {run.program_path(winner)}", "dim")


def show_lines(screen: Screen, lines: list[Styled], most: int, in_full: bool) -> None:
    for line in lines if in_full else lines[:most]:
        screen.line(*line)
    if not in_full and len(lines) > most:
        screen.line(f"  `runs show` has {counted(len(lines) - most, 'more line')}.", "dim")
