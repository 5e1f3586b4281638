"""For rows with no gold: the shipped program's own replies stand in for it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from promptlift.data import Dataset, Example, Task
from promptlift.data.infer import SCHEMA_GRADERS, Inference
from promptlift.data.reading import Hints
from promptlift.data.scorer import Scorer
from promptlift.errors import PromptliftError
from promptlift.grading import ParsedReply
from promptlift.measure.runner import predictor
from promptlift.measure.threads import for_each
from promptlift.models.pool import Client
from promptlift.options import Job
from promptlift.programs import AnyProgram

MOST_TRAIN_ROWS = 200
"""Each takes a call, and a search would not use more."""
USUAL_REPLY = "word " * 80


def lacks_gold(job: Job, dataset: Dataset) -> bool:
    """Whether the goal is cheaper, and nothing says what a right reply is."""
    if job.goal != "cheaper" or any(row.expected is not None for row in dataset):
        return False
    checks_only_form = dataset.headline in SCHEMA_GRADERS and not (job.grader or job.metric)
    return dataset.headline is None or checks_only_form


def before_replies(job: Job, dataset: Dataset) -> Dataset:
    """With a gold of about a reply's size, so that the run can be planned."""
    if not (job.prompt or job.prompt_text or job.program or job.task):
        raise PromptliftError(
            f"{dataset.name} has no gold, so the replies of what you ship will stand in for it. "
            "Give that as --prompt or --program, or name the gold with --expected."
        )
    task = dataset.task.model_copy(update={"graders": ["exact_match"], "metric": None})
    rows = [replace(row, expected=USUAL_REPLY, graders=[]) for row in dataset]
    return replace(dataset, task=task, examples=rows)


def with_replies(
    planned: Dataset,
    task: Task,
    rows: list[Example],
    shipped: tuple[AnyProgram, Client],
    repeat: int,
    advance: Callable[[], None],
) -> Dataset:
    """A dataset of these rows, each with a reply as its gold. One that got none is left out.

    `task` is as the user gave it, and the replies decide the rest of it. `repeat` is one that no
    arm is scored on, so that the baseline's agreement with itself is measured too.
    """
    predict, golds = predictor(*shipped, planned), dict[str, Any]()
    graders = [] if set(task.graders) <= set(SCHEMA_GRADERS) else task.graders
    reads_number = any(planned.grader(name).reads_number for name in graders)

    def work(row: Example) -> None:
        output = predict(replace(row, expected=None), repeat).output
        golds[row.id] = gold_in(ParsedReply(output), task.labels, reads_number)
        advance()

    for_each(rows, work, shipped[1].model.concurrency)
    examples = [replace(row, expected=golds[row.id]) for row in rows if golds[row.id] is not None]
    if not examples:
        raise PromptliftError(
            "The baseline gave no usable reply, so there is nothing to agree with. Check the "
            "prompt and any --labels, or raise --max-tokens."
        )
    given = task.model_dump(exclude_defaults=True) | {"graders": graders}
    inference = Inference(given, examples, Hints(), planned.own_graders, planned.private)
    return replace(planned, task=inference.complete(), examples=examples)


def gold_in(reply: ParsedReply, labels: list[Any] | None, reads_number: bool) -> Any:
    """The number or the label in a reply, where one is asked for. Or else its JSON or its text."""
    if reads_number or (labels and not isinstance(reply.data, list)):
        grader = "numeric_close" if reads_number else "label_accuracy"
        scorer = Scorer(Task(instruction="", graders=[grader], labels=labels))
        read = scorer.assess(Example("", "", labels[0] if labels else 0), reply.raw)
        return read.answer if read.readable else None
    data = ParsedReply(reply.body).whole_json
    return data if isinstance(data, dict | list) else reply.text or None
