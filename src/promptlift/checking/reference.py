"""What a check is held to: one arm's scores on each row, from the store or from a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from promptlift.data import Dataset, Example
from promptlift.data.example import digest
from promptlift.errors import PromptliftError, explain
from promptlift.files import read_text, write_whole
from promptlift.history.results import RunArm, row_keys, variables_of
from promptlift.measure.comparable import Conditions
from promptlift.measure.drift import widest_repeats
from promptlift.measure.judged import Judged
from promptlift.measure.metrics import Graded
from promptlift.programs.attempt import FAILURES
from promptlift.records.findings import conditions_of
from promptlift.records.replies import StoredOutcome
from promptlift.records.run import Run
from promptlift.records.store import CHECK_SUFFIX, Store

Score = Annotated[float, Field(ge=0, le=1)]
HOW_TO_RENEW = "Make a new reference from the program that you trust: check --floor 0 --save FILE."


class Heading(BaseModel):
    """What references of every format say about their run."""

    run_id: str
    arm: str
    model: str
    dataset: str
    content_hash: str
    private: bool
    develop: bool
    paraphrases: bool
    repeats: int = Field(ge=1, le=100)


class Reference(Heading):
    """It holds no text of any row, so it can be committed."""

    format: Literal[2] = 2
    conditions: Conditions
    variables: list[str] = []
    """The names of the variables that went into the rows' hashes."""
    scores: dict[str, Annotated[list[Score], Field(min_length=1)]] = Field(min_length=1)
    """Of each repeat, under a hash of the row."""
    labels: dict[str, list[str]] = {}
    """Where the metric needs them, hashes of each row's gold label and then of its answers."""
    verdicts: dict[str, tuple[Score, Score]] = {}
    """On the rows that people checked, the judge's score of one reply and then theirs."""

    @classmethod
    def of(cls, result: RunArm) -> Self:
        run, arm = result.run, result.arm
        with Store() as store:
            rows, judged = result.rows(store), result.judged(store) or Judged([], {})
            keys = row_keys(rows)
            graded = sorted(zip(keys, result.graded(store), strict=True))
        return cls(
            run_id=run.run_id,
            arm=arm.name,
            model=arm.model.name,
            dataset=run.dataset.name,
            content_hash=run.dataset.content_hash,
            private=run.dataset.private,
            develop=run.job.develop,
            paraphrases=run.job.paraphrases,
            repeats=run.job.repeats,
            conditions=conditions_of(run, arm, rows),
            variables=sorted(variables_of(rows)),
            scores={key: list(row.scores) for key, row in graded},
            labels={
                key: list(map(digest, [row.gold, *row.answers]))
                for key, row in graded
                if row.answers
            },
            verdicts={keys[at]: (judged.judge[at], own) for at, own in judged.people.items()},
        )

    def graded(self, key: str) -> Graded:
        gold, *answers = self.labels.get(key) or [""]
        return Graded(self.scores[key], gold, answers)

    def judged(self, keys: Sequence[str]) -> Judged | None:
        """The judge's scores and people's on these rows, or None if people checked none."""
        checked = {at: self.verdicts[key] for at, key in enumerate(keys) if key in self.verdicts}
        scores = [
            checked[at][0] if at in checked else self.graded(key).score
            for at, key in enumerate(keys)
        ]
        return Judged(scores, {at: own for at, (_, own) in checked.items()}) if checked else None

    def regraded(self, result: RunArm, dataset: Dataset) -> Self:
        """With the stored replies of its run graded by the dataset's graders of today."""

        def score(row: Example, outcome: StoredOutcome) -> float:
            if outcome.error in FAILURES.values():
                return 0.0
            return dataset.assess(row, outcome.output, **outcome.trace).quality or 0.0

        run_id = result.run.run_id
        with Store(reveal=True) as store:
            rows = store.examples(run_id)
            scores = {
                key: [score(row, each) for each in store.outcomes(run_id, result.number, at)]
                for at, (key, row) in enumerate(zip(row_keys(rows), rows, strict=True))
            }
        conditions = self.conditions.but(grading_hash=dataset.grading_hash)
        return self.model_copy(update={"scores": scores, "conditions": conditions})

    def save(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=2) + "\n")


class FirstReference(Heading):
    """A file of format 1. It has each row's mean score, under a hash of the row's id alone."""

    format: Literal[1]
    scores: dict[str, Score] = Field(min_length=1)

    def scores_on(self, dataset: Dataset) -> dict[str, list[float]]:
        """Its scores under the rows' keys, once its hash has shown that they are the same rows."""
        rows: Sequence[Example] = [row for row in dataset.scored if digest(row.id) in self.scores]
        # If it scored every row and others were only added, those rows still give its hash.
        if self.content_hash not in (
            dataset.content_hash,
            replace(dataset, examples=list(rows)).content_hash,
        ):
            raise PromptliftError(
                f"The rows, the task or a grader of {dataset.name} have changed since run "
                f"{self.run_id}, and a reference of format 1 cannot tell which rows are still the "
                f"same. Use the same data and data options. Or else: {HOW_TO_RENEW}"
            )
        means = (self.scores[digest(row.id)] for row in rows)
        repeats = (widest_repeats(mean, self.repeats) for mean in means)
        return dict(zip(row_keys(rows), repeats, strict=True))

    def upgraded(self, dataset: Dataset, now: Conditions) -> Reference:
        """Its graders are the check's own, as the hash has shown, but in their first version."""
        then = now.but(grading_hash=None, model=self.model, served_by=[])
        heading = self.model_dump(include=set(Heading.model_fields))
        return Reference(**heading, conditions=then, scores=self.scores_on(dataset))


def load_reference(path: Path) -> Reference | FirstReference:
    either = Annotated[Reference | FirstReference, Field(discriminator="format")]
    try:
        return TypeAdapter[Reference | FirstReference](either).validate_json(read_text(path))
    except ValidationError as error:
        raise PromptliftError(
            f"{path} is not a file that `check --save` wrote: {explain(error)}"
        ) from error


def find_reference(
    against: str | Path | Run | None, arm: str | None
) -> tuple[Reference | FirstReference | None, RunArm | None]:
    """The reference that `--against` names, and its run and arm if they are in the store."""
    against = against.run_id if isinstance(against, Run) else against
    if against is None or Path(against).suffix or Path(against).is_file():
        if arm:
            raise PromptliftError("--arm picks an arm of a stored run. Give --against its id.")
        return None if against is None else load_reference(Path(against)), None
    with Store(reveal=True) as store:
        run = store.load(str(against))
    if run.status != "complete":
        raise PromptliftError(f"Run {run.run_id} is incomplete. Check against a complete run.")
    if against == "latest" and run.run_id.endswith(CHECK_SUFFIX):
        raise PromptliftError(
            "The stored runs are all checks, which `latest` passes over. Give --against an id."
        )
    stored = RunArm(run, run.arm(arm))
    return Reference.of(stored), stored
