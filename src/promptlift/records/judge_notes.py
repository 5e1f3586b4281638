"""What a run says about how far its judge can be trusted."""

from collections.abc import Iterator

from promptlift.measure.judged import Agreement
from promptlift.phrasing import counted
from promptlift.records.run import Run


def judge_notes(run: Run) -> Iterator[str]:
    if not (judge := run.judge):
        return
    command = f"`promptlift verdicts {run.run_id}`"
    if judge.agreement:
        yield (
            "Quality and gain are corrected by people's verdicts. The judge "
            f"{agreed(judge.agreement)} of this run."
        )
        if judge.agreement.favours_long_replies:
            yield "The judge favours long replies, and the correction allows for that."
        if judge.skipped_rows:
            yield (
                f"The verdicts leave out {counted(judge.skipped_rows, 'row')} of the random "
                "sample. The correction holds only if chance chose which replies got a verdict."
            )
        return
    if judge.verdicts:
        yield (
            "The judge is unchecked: no row yet has a verdict on the reply of every arm, but for "
            f"any that it was tuned on. {command} draws the replies that need one."
        )
    elif judge.saved_agreement:
        yield (
            f"The judge {agreed(judge.saved_agreement)} when it was saved, and is unchecked on "
            f"this run's. To correct these figures, fill in the sample that {command} draws."
        )
    else:
        yield (
            "The judge is unchecked: these figures are a model's opinion. To correct them by "
            f"people's verdicts, fill in the sample that {command} draws."
        )
    if judge.model.name in run.model_names:
        yield (
            "The judge is also the model under test, and may favour its own replies. "
            "--judge-model names another."
        )


def agreed(found: Agreement) -> str:
    share = found.agreement
    return (
        f"agreed with people on {share.value:.0%} ({share.low:.0%} to {share.high:.0%}) of "
        f"{counted(found.replies, 'reply', 'replies')}"
    )
