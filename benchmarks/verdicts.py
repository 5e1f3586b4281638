"""How often the verdicts are right, by seeded simulation. It makes no call.

python benchmarks/verdicts.py [TRIALS]

The earlier rule, a t interval with a sign-flip test, is read from this repository's history.
"""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np

from promptlift.measure.drift import drift
from promptlift.measure.judged import Judged, corrected_gain
from promptlift.measure.metrics import Graded, Metric
from promptlift.measure.power import rows_needed
from promptlift.measure.statistics import compare

EARLIER = "7eae010:src/promptlift/measure/statistics.py"
TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
UNEVEN = [1] * 15 + [3] * 10 + [8] * 4 + [20]


def names(sizes):
    return [str(group) for group, size in enumerate(sizes) for _ in range(size)]


def collapsing(sizes, baseline, rival, noise=0.0):
    """Equal means: the rival is a little better on most groups, and scores 0 on the rest."""

    def draw(random):
        kept = random.random(len(sizes)) < baseline / rival
        scores = np.repeat(kept * (rival + random.uniform(-noise, noise, len(sizes))), sizes)
        return scores.tolist(), [baseline] * sum(sizes), names(sizes)

    return draw


def pass_or_fail(rows, fixed, broken):
    def draw(random):
        luck = random.random(rows)
        return (
            ((luck > broken) * 1.0).tolist(),
            ((luck < 1 - fixed) * 1.0).tolist(),
            names([1] * rows),
        )

    return draw


def partial(sizes, gain, spread):
    """Each group's change is normal, around a baseline that differs from row to row."""

    def draw(random):
        baseline = random.uniform(0.3, 0.7, sum(sizes))
        changes = np.repeat(random.normal(gain, spread, len(sizes)), sizes)
        return np.clip(baseline + changes, 0, 1).tolist(), baseline.tolist(), names(sizes)

    return draw


EQUAL = {
    "10 groups of 20; 0.84 against 0.98 or 0": collapsing([20] * 10, 0.84, 0.98),
    "30 rows; 0.90 against 0.97 or 0": collapsing([1] * 30, 0.9, 0.97),
    "50 rows; 0.93 against 1 or 0": collapsing([1] * 50, 0.93, 1),
    "50 rows; 0.88 against 0.99 or 0": collapsing([1] * 50, 0.88, 0.99),
    "100 rows; 0.83 against 0.85 ± 0.15 or 0": collapsing([1] * 100, 0.83, 0.85, 0.15),
    "140 pass-or-fail rows": pass_or_fail(140, 0.1, 0.1),
    "140 rows of partial credit": partial([1] * 140, 0, 0.15),
}
BETTER = {
    "+0.30; 30 pass-or-fail rows": pass_or_fail(30, 0.35, 0.05),
    "+0.15; 50 pass-or-fail rows": pass_or_fail(50, 0.2, 0.05),
    "+0.10; 140 pass-or-fail rows": pass_or_fail(140, 0.15, 0.05),
    "+0.04; 400 pass-or-fail rows": pass_or_fail(400, 0.08, 0.04),
    "+0.12 ± 0.25; 30 rows": partial([1] * 30, 0.12, 0.25),
    "+0.07 ± 0.15; 50 rows": partial([1] * 50, 0.07, 0.15),
    "+0.04 ± 0.15; 100 rows": partial([1] * 100, 0.04, 0.15),
    "+0.05 ± 0.15; 140 rows": partial([1] * 140, 0.05, 0.15),
    "+0.05 ± 0.30; 140 rows": partial([1] * 140, 0.05, 0.3),
    "+0.10 ± 0.15; 30 rows": partial([1] * 30, 0.1, 0.15),
    "+0.025 ± 0.03; 100 rows": partial([1] * 100, 0.025, 0.03),
    "+0.10 ± 0.12; 30 uneven groups": partial(UNEVEN, 0.1, 0.12),
}


def share(happens):
    random = np.random.default_rng(0)
    return f"{np.mean([happens(random) for _ in range(TRIALS)]):.3f}"


def against_the_earlier_rule():
    earlier = {"__name__": "earlier"}
    exec(subprocess.check_output(["git", "show", EARLIER], text=True), earlier)
    rules = SimpleNamespace(**earlier).compare, compare
    for title, designs in (("Equal arms", EQUAL), ("A better arm", BETTER)):
        print(f"\n| {title}: share called better | Earlier | Now |\n|---|---|---|")
        for name, draw in designs.items():
            shares = (
                share(lambda random, rule=rule, draw=draw: rule(*draw(random)).verdict == "better")
                for rule in rules
            )
            print(f"| {name} | {' | '.join(shares)} |")


def winners_interval():
    random, covered = np.random.default_rng(0), []
    for _ in range(TRIALS):
        luck = random.random(140)
        arms = [
            np.where(random.random(140) < 0.4, random.random(140), luck) < truth
            for truth in [0.6] + [0.7] * 13
        ]
        baseline, *rivals = ((arm * 1.0).tolist() for arm in arms)
        found = compare(max(rivals, key=sum), baseline, names([1] * 140), 13)
        if found.verdict == "better":
            covered.append(found.gain.low <= 0.1 <= found.gain.high)
    print(f"\n13 arms at +0.10: {len(covered)} winners; the interval holds {np.mean(covered):.3f}")


def no_worse():
    def called(draw):
        return share(lambda random: compare(*draw(random), margin=0.05).verdict == "no worse")

    for rows, fixed in ((65, 0), (140, 0), (140, 0.05), (400, 0.1)):
        found = called(pass_or_fail(rows, fixed, fixed + 0.05))
        print(f"A loss of just the margin, {rows} rows, {fixed} fixed: no worse {found}")
    for disagreement in (0.02, 0.1, 0.2):
        rows = rows_needed(0.05, disagreement)
        found = called(pass_or_fail(rows, disagreement / 2, disagreement / 2))
        print(f"Equal arms that disagree on {disagreement}, {rows} rows: no worse {found}")


def unchanged_program():
    for rows, chance, before, now in (
        (10, 0.5, 1, 1),
        (100, 0.97, 1, 1),
        (100, 0.7, 3, 3),
        (100, 0.99, 3, 3),
        (100, 0.99, 3, 1),
        (100, 0.99, 1, 3),
        (100, 0.01, 3, 1),
    ):

        def fails(random, rows=rows, chance=chance, sizes=(now, before)):
            sides = ((random.random((rows, size)) < chance) * 1.0 for size in sizes)
            return drift(*(list(map(Graded, side.tolist())) for side in sides), Metric()).verdict

        found = share(lambda random, fails=fails: fails(random) == "worse")
        print(f"check, {rows} rows right {chance}, repeats {before} then {now}: fails {found}")


def longer_rival():
    def is_better(random, correct):
        luck, sample = random.random(300), random.choice(300, 50, replace=False).tolist()
        arms = []
        for false_passes in (0.5, 0.1):
            right = np.where(random.random(300) < 0.3, random.random(300), luck) < 0.6
            judge = (right | (random.random(300) < false_passes)) * 1.0
            arms.append(Judged(judge.tolist(), {at: float(right[at]) for at in sample}))
        groups = names([1] * 300)
        found = (
            corrected_gain(*arms, groups) if correct else compare(*(a.judge for a in arms), groups)
        )
        return found.verdict == "better"

    for correct, name in ((False, "the judge alone"), (True, "100 verdicts")):
        found = share(lambda random, correct=correct: is_better(random, correct))
        print(f"A rival that is only longer, by {name}: better {found}")


if __name__ == "__main__":
    for part in (
        against_the_earlier_rule,
        winners_interval,
        no_worse,
        unchanged_program,
        longer_rival,
    ):
        part()
