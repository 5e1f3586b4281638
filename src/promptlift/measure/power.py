"""What a number of rows can show, worked out before any call is made."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from promptlift.measure.ratios import effective_number
from promptlift.measure.statistics import TAIL, lower_quantile, unseen_share

DISAGREEMENT = 0.2
"""The share of rows on which two rival prompts are assumed to score differently."""
FEWEST_CHANGED_GROUPS = 6
"""Fewer groups could all change in one direction by chance."""
Z_OF_POWER = 0.84
"""The normal score that four samples in five stay under."""
MOST_ROWS = 10**9


def independent_rows(groups: Iterable[str]) -> float:
    """How many rows, each a group of its own, are worth as much as rows in these groups."""
    return effective_number(Counter(groups).values())


def detectable_gain(groups: Iterable[str]) -> float:
    """About the smallest gain that rows in these groups would call `better`; 1.0 if none."""
    if not (rows := independent_rows(groups)):
        return 1.0
    return min(1.0, max(1.96 * math.sqrt(DISAGREEMENT / rows), FEWEST_CHANGED_GROUPS / rows))


def rows_needed(margin: float, disagreement: float = DISAGREEMENT, rivals: int = 1) -> int:
    """The independent rows on which an equal arm is called `no worse` about four times in five.

    `disagreement` is the share of rows that one of the two arms gets right and the other wrong.
    """

    def is_enough(rows: int) -> bool:
        changed = rows * disagreement / 2
        changes = {-1.0: changed + 1, 0.0: rows - 2 * changed, 1.0: changed}
        reach = max(-lower_quantile(changes, TAIL / rivals), unseen_share(rows, rivals))
        return reach + Z_OF_POWER * math.sqrt(disagreement / rows) < margin

    return bisect_left(range(MOST_ROWS), True, lo=2, key=is_enough)
