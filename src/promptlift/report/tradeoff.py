"""Quality against cost, drawn in text."""

from string import ascii_lowercase

from promptlift.records.findings import quality_of
from promptlift.records.run import Run
from promptlift.records.savings import cost_of, is_priced
from promptlift.report.wording import dollars

WIDTH, HEIGHT = 48, 6


def tradeoff_lines(run: Run) -> list[str]:
    """Each arm is a letter, and a dotted line is the margin below the baseline."""
    marks = dict(zip(ascii_lowercase, run.results, strict=False))
    floor = quality_of(run.results[0]) - run.job.allowed_loss
    qualities = [floor, *map(quality_of, run.results)]
    lowest, highest = min(qualities), max(qualities)
    top_cost = max(cost_of(run, arm) for arm in run.results)

    def line_of(quality: float) -> int:
        return round((highest - quality) / (highest - lowest) * (HEIGHT - 1))

    grid = [["." if at == line_of(floor) else " "] * (WIDTH + 1) for at in range(HEIGHT)]
    for mark, arm in marks.items():
        line = grid[line_of(quality_of(arm))]
        column = round(WIDTH * cost_of(run, arm) / (top_cost or 1))
        line[column] = line[column].strip(". ") + mark
    labels = [f"{highest:.2f}", *[""] * (HEIGHT - 2), f"{lowest:.2f}"]
    end = f"{dollars(1000 * top_cost)} per 1,000" if is_priced(run) else f"{top_cost:,.0f} tokens"
    return [
        f"{run.measure.capitalize()} against cost. The dots mark the margin.",
        *(
            f"{label:>5} |{''.join(line)}".rstrip()
            for label, line in zip(labels, grid, strict=True)
        ),
        f"      +{'-' * (WIDTH + 1)}",
        f"       0{end:>{WIDTH}}",
        *(f"       {mark}: {arm.name}" for mark, arm in marks.items()),
    ]
