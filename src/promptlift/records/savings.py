"""What each arm of a run costs against the baseline: in dollars, or without a price in tokens."""

import math

from promptlift.records.run import Arm, Run

MUCH_CHEAPER = 0.75
"""Of the baseline's cost. Such an arm is pointed out even where the goal is quality."""
CHEAPER = 0.99
NOT_WORSE = ("no worse", "better")


def is_priced(run: Run) -> bool:
    costs = [arm.cost_per_1000 for arm in run.results]
    return None not in costs and any(costs)


def cost_of(run: Run, arm: Arm) -> float:
    """For one row, in the unit that all the run's arms share."""
    return (arm.cost_per_1000 or 0) / 1000 if is_priced(run) else arm.tokens_per_example or 0


def cost_share(run: Run, arm: Arm) -> float:
    """Of the baseline's cost. Where only the provider's cache made a difference, there is none."""
    baseline = run.results[0]
    if is_unchanged(run, arm):
        return 1.0
    if whole := cost_of(run, baseline):
        return cost_of(run, arm) / whole
    return math.inf if cost_of(run, arm) else 1.0


def is_unchanged(run: Run, arm: Arm) -> bool:
    return (arm.program, arm.model) == (run.results[0].program, run.results[0].model)


def is_cheaper(run: Run, arm: Arm) -> bool:
    return cost_share(run, arm) <= CHEAPER


def is_much_cheaper(run: Run, arm: Arm) -> bool:
    return cost_share(run, arm) <= MUCH_CHEAPER


def cost_phrase(run: Run, arm: Arm) -> str:
    share = cost_share(run, arm)
    return f"at {share:.{int(share < 0.1)}%} of the {'cost' if is_priced(run) else 'tokens'}"


def cheapest_not_worse(run: Run) -> Arm | None:
    """Of the arms that are shown to lose less than the margin."""
    cheaper = (arm for arm in run.results if arm.verdict in NOT_WORSE and is_cheaper(run, arm))
    return min(cheaper, key=lambda arm: (cost_of(run, arm), arm.tokens_per_example), default=None)


def payback(run: Run, arm: Arm) -> int | None:
    """After how many requests the arm has saved what its search took, if it ever does."""
    spent = arm.search and (arm.search.cost if is_priced(run) else arm.search.tokens)
    if not spent or not is_cheaper(run, arm):
        return None
    return math.ceil(spent / (cost_of(run, run.results[0]) - cost_of(run, arm)))
