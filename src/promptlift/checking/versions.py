"""Brings a reference up to today's graders where that is sound, and refuses it where not."""

from contextlib import suppress

from promptlift.checking.reference import HOW_TO_RENEW, FirstReference, Reference
from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.history.results import RunArm
from promptlift.measure.comparable import Conditions, changed_graders, unlike_scores
from promptlift.records.store import Store


def comparable(
    reference: Reference | FirstReference, stored: RunArm | None, dataset: Dataset, now: Conditions
) -> tuple[Reference, list[str]]:
    """The reference with scores that mean what the check's will, and notes on what that took."""
    notes = []
    if isinstance(reference, FirstReference):
        reference = reference.upgraded(dataset, now)
        if changed_graders(reference.conditions, now):
            if stored := still_stored(reference):
                return comparable(Reference.of(stored), stored, dataset, now)
        elif changed_graders(reference.conditions, now.but(constrained=False)):
            notes.append(
                "The reference is of format 1, and its labels count as they did only if it too "
                f"was held to the answer schema. If it was not: {HOW_TO_RENEW}"
            )
    elif stored and differ_only_in_version(reference.conditions, now):
        reference = reference.regraded(stored, dataset)
        notes.append(
            f"A grader has changed since run {reference.run_id}, so that run's replies were "
            "graded again."
        )
    if reason := unlike_scores(reference.conditions, now):
        raise PromptliftError(cannot_compare(reference, reason))
    return reference, notes


def still_stored(reference: Reference) -> RunArm | None:
    """The run that wrote a file, if this store has it, and so its replies."""
    with suppress(PromptliftError), Store(reveal=True) as store:
        run = store.load(reference.run_id)
        return RunArm(run, run.arm(reference.arm))
    return None


def differ_only_in_version(then: Conditions, now: Conditions) -> bool:
    return bool(changed_graders(then, now)) and not unlike_scores(then, now.but(grading_hash=None))


def cannot_compare(reference: Reference, reason: str) -> str:
    return f"This check and run {reference.run_id} cannot be compared: {reason}. {HOW_TO_RENEW}"
