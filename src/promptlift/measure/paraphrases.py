"""Spreads a task's paraphrases over rows, and says how far the score moves with them."""

from pydantic import BaseModel

from promptlift.data import Example, Task, sample
from promptlift.data.instruction import as_given
from promptlift.errors import PromptliftError
from promptlift.measure.statistics import ROUNDING
from promptlift.measure.summary import Slice
from promptlift.programs import Program

SHUFFLES = 500


class Wording(BaseModel):
    scores: list[Slice]
    """One for each wording, in the task's order."""
    spread: float
    """The best wording's score less the worst one's."""
    chance: float
    """The spread that 95% of random deals of the same rows stay within."""
    matters: bool


def wordings_of(task: Task) -> list[str]:
    if not task.paraphrases:
        raise PromptliftError(
            "--paraphrases needs a task that has some. List them under `paraphrases:` in a task "
            "file, and give no --task."
        )
    # A lone paraphrase has only the instruction itself to be compared with.
    return task.paraphrases if len(task.paraphrases) > 1 else [task.instruction, *task.paraphrases]


def deal(rows: list[Example], wordings: int) -> list[int]:
    """The number of each row's wording."""
    if len(rows) < wordings:
        raise PromptliftError(f"--paraphrases needs a row for each of its {wordings} wordings.")
    turn = {id(row): at % wordings for at, row in enumerate(sample(rows, None))}
    return [turn[id(row)] for row in rows]


def reworded(program: Program, instruction: str, wording: str) -> Program:
    """The program, with the wording wherever it has the instruction."""

    def reword(text: str) -> str:
        if instruction.strip() in text:
            return text.replace(instruction.strip(), wording.strip())
        return text.replace(as_given(instruction).strip(), as_given(wording).strip())

    return program.with_texts(reword)


def holds(program: Program, instruction: str) -> bool:
    return reworded(program, instruction, "") != program


def wording_effect(scores: list[float], dealt: list[int]) -> Wording:
    import numpy as np

    values, turns, random = np.array(scores), np.array(dealt), np.random.default_rng(0)
    rows = np.bincount(turns)
    means = np.bincount(turns, values) / rows
    deals = (np.bincount(turns, random.permutation(values)) / rows for _ in range(SHUFFLES))
    spread, chance = float(np.ptp(means)), float(np.quantile(list(map(np.ptp, deals)), 0.95))
    return Wording(
        scores=[Slice(value=mean, rows=count) for mean, count in zip(means, rows, strict=True)],
        spread=spread,
        chance=chance,
        matters=spread > chance + ROUNDING,
    )
