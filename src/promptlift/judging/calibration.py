"""People's verdicts as a dataset, on which a judge is measured and tuned like any program."""

from collections.abc import Sequence

from promptlift.data import Dataset, Source
from promptlift.errors import PromptliftError
from promptlift.grading import Grader, Score
from promptlift.grading.base import ByName
from promptlift.judging.judge import Judge, read_ruling
from promptlift.judging.sheet import Verdict


def verdict_in(output: str) -> str | None:
    ruling = read_ruling(output)
    return ruling and ("pass" if ruling.passes else "fail")


def agrees(output: str, expected: dict[str, str]) -> Score:
    said, wanted = verdict_in(output), expected["verdict"]
    return Score(
        float(said == wanted), f"A person said {wanted}, and the judge {said or 'nothing'}."
    )


AGREEMENT = Grader(
    "human_agreement",
    "Whether the judge's verdict is the person's.",
    ByName(agrees),
    read=ByName(verdict_in),
    expects="label",
)


def verdicts_dataset(
    judge: Judge, verdicts: Sequence[Verdict], name: str, private: bool = False
) -> Dataset:
    """A row's input is the case as the judge is shown it, and its gold is the person's verdict."""
    rows = []
    for each in verdicts:
        case = judge.case(each.input, each.gold, each.columns, each.reply)
        if judge.kind == "correct" and not case.reference:
            raise PromptliftError(
                f"{name}: line {each.line} has no reference, which `correct` needs. Name its "
                "column with --expected."
            )
        if each.reply:  # An empty one fails without a judge.
            gold = {"verdict": "pass" if each.passes else "fail"}
            own = {"reply_length": len(each.reply), "line": each.line}
            rows.append({"input": case.text, "expected": gold, "group": each.group} | own)
    if not rows:
        raise PromptliftError(f"{name}: no verdict has its reply beside it. Keep that column.")
    source = Source(
        task=judge.program.answering.instruction,
        graders=[AGREEMENT],
        labels=["pass", "fail"],
        private=private,
    )
    dataset = source.load(rows, name)
    for row in dataset:
        row.line = row.columns["line"]
    dataset.inferred = []
    return dataset
