"""Judges and doubtful gold, as the terminal shows them."""

from collections.abc import Mapping

from promptlift.measure.judged import Agreement
from promptlift.phrasing import counted
from promptlift.records.run import Run
from promptlift.report.console import Screen, excerpt
from promptlift.report.wording import ABSENT, interval

MOST_DOUBTS = 5


def show_agreement(screen: Screen, by_judge: Mapping[str, Agreement]) -> None:
    columns = [
        {
            "Replies": f"{found.replies:,}",
            "Agreement with people": interval(found.agreement),
            "Kappa": interval(found.kappa),
            "False passes": interval(found.false_passes),
            "False fails": interval(found.false_fails),
            "Extra passes for long replies": interval(found.length_bias, signed=True),
            "Favours long replies": "yes" if found.favours_long_replies else "not shown",
        }
        for found in by_judge.values()
    ]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    screen.table(["", *(f"{name} [95%]" for name in by_judge)], rows)


def show_correction(screen: Screen, run: Run) -> None:
    if not (run.judge and run.judge.agreement):
        return
    rows = (
        [arm.name, interval(own.quality), interval(own.gain, signed=True), own.verdict or ABSENT]
        for arm in run.results
        if (own := arm.uncorrected)
    )
    screen.table(["By the judge alone", "Quality [95%]", "Gain [95%]", "Verdict"], rows)
    show_agreement(screen, {"The judge": run.judge.agreement})


def show_doubtful_gold(screen: Screen, run: Run) -> None:
    if not (doubts := run.doubtful_gold):
        return
    screen.line()
    screen.line(f"The gold of {counted(len(doubts), 'row')} may be wrong:", "bold")
    for each in doubts[:MOST_DOUBTS]:
        place = f"line {each.line}" if each.line else each.id
        screen.line(f"  {place}: {excerpt(each.input, 80)}")
        screen.line(
            f"    {excerpt(each.suggested, 80)}, not {excerpt(each.gold, 80)}? {each.reason}", "dim"
        )
    if len(doubts) > MOST_DOUBTS:
        screen.line(f"  --json has {len(doubts) - MOST_DOUBTS} more, under doubtful_gold.", "dim")
