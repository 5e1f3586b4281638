"""The rows whose gold is probably wrong."""

from collections.abc import Sequence

from pydantic import BaseModel

from promptlift.data import Dataset, Example
from promptlift.data.example import as_text
from promptlift.measure.outcome import Outcome
from promptlift.measure.summary import row_scores

STRONG_WITHIN = 0.1
"""An arm is strong if it scores within this of the best, and at least `WEAKEST`."""
WEAKEST = 0.5
ONE_RIGHT_ANSWER = ("label", "number")


class DoubtfulGold(BaseModel):
    id: str
    position: int
    """Among the rows that were scored."""
    line: int
    input: str
    gold: str
    suggested: str
    reason: str


def doubtful_gold(
    dataset: Dataset, rows: Sequence[Example], arms: Sequence[Sequence[Sequence[Outcome]]]
) -> list[DoubtfulGold]:
    """Those on which every reply of every strong arm gives one answer that is not the gold."""
    if dataset.private or dataset.grader(dataset.headline or "").expects not in ONE_RIGHT_ANSWER:
        return []
    scores = [sum(row_scores(own)) / len(rows) for own in arms]
    least = max(WEAKEST, max(scores) - STRONG_WITHIN)
    strong = [own for own, score in zip(arms, scores, strict=True) if score >= least]
    found = []
    for position, row in enumerate(rows if len(strong) > 1 else ()):
        replies = [outcome for own in strong for outcome in own[position]]
        answers = {"" if each.quality or each.error else each.answer for each in replies}
        if len(answers) == 1 and (answer := answers.pop()):
            about = {"id": row.id, "position": position, "line": row.line, "input": row.input}
            reason = f"All {len(strong)} strong arms give it."
            found.append(
                DoubtfulGold(**about, gold=as_text(row.expected), suggested=answer, reason=reason)
            )
    return found
