"""The routes on which a person gives verdicts on a judged run's blind sample."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response

from promptlift.errors import PromptliftError
from promptlift.judging.case import Case
from promptlift.records.verdicts import SAMPLE_SIZE, Verification
from promptlift.web.rendering import NamedRun, Stored, page, redirect

router = APIRouter()
Size = Annotated[int, Query(ge=1)]


@router.get("/runs/{run_id}/review")
def review(
    run: NamedRun, store: Stored, at: int | None = None, size: Size = SAMPLE_SIZE
) -> Response:
    """The reply at a place in the sample, or else the first without a verdict, or the outcome."""
    cases, verdicts = (
        sample_of(Verification.of(store, run.run_id), size),
        store.verdicts(run.run_id),
    )
    waiting = [place for place, case in enumerate(cases) if case.id not in verdicts]
    values = {"run": run, "cases": cases, "verdicts": verdicts, "waiting": waiting, "size": size}
    is_applied = run.judge and run.judge.agreement and run.judge.verdicts == len(verdicts)
    if at is None and is_applied:
        return page("agreement.html", more=size + SAMPLE_SIZE, **values)
    place = at if at is not None and 0 <= at < len(cases) else [*waiting, 0][0]
    return page("review.html", at=place, **values)


@router.post("/runs/{run_id}/review")
def give_verdict(
    run: NamedRun,
    store: Stored,
    verdict: Annotated[Literal["pass", "fail", "finish"], Form()],
    reply: Annotated[str, Form()] = "",
    size: Size = SAMPLE_SIZE,
) -> Response:
    """The figures are corrected only at the end: to stop when they look good would bias them."""
    verification, address = Verification.of(store, run.run_id), f"/runs/{run.run_id}/review"
    ids = [case.id for case in sample_of(verification, size)]
    if verdict != "finish":
        if reply not in ids:
            raise PromptliftError("That reply is not in this run's sample.")
        store.save_verdicts(run.run_id, {reply: verdict == "pass"})
        given = verification.verdicts
        if waiting := [place for place, each in enumerate(ids) if each not in given]:
            return redirect(f"{address}?size={size}&at={waiting[0]}")
    verification.add({})
    return redirect(f"{address}?size={size}")


def sample_of(verification: Verification, size: int) -> list[Case]:
    if verification.run.dataset.private:
        raise PromptliftError("The dataset is private, so its replies are not shown.")
    if not (cases := verification.sample(size)):
        raise PromptliftError("This run has no reply to give a verdict on.")
    return cases
