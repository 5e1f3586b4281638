"""What is about to be run, as the terminal shows it."""

import re

from promptlift.report.console import Screen
from promptlift.report.wording import (
    forecast,
    rows_lacking,
)
from promptlift.running.experiment import Experiment

INSTRUCTIONS = ("Instruction:", "Added to the instruction")


def show_setting(screen: Screen, experiment: Experiment) -> None:
    """What is about to be run. The first line names the model."""
    dataset, unlabelled = experiment.dataset, experiment.unlabelled
    roles = {experiment.proposer: "Proposer", experiment.judging.model: "Judge"}
    for model in experiment.models:
        screen.prose(f"{roles.get(model, 'Model')}: {model.description}")
    grading = "with no gold, so compared with the baseline's replies"
    screen.prose(
        f"Dataset: {dataset.name}, {len(dataset.train):,} train and {len(dataset.held_out):,} "
        f"held-out rows, {grading if unlabelled else f'graded by {dataset.headline}'}"
    )
    if dataset.about.public and dataset.about.licence:
        paper = f" Paper: {dataset.about.paper}" if dataset.about.paper else ""
        screen.prose(f"Licence: {dataset.about.licence}.{paper}", "dim")
    for line in inferences(experiment):
        screen.prose(f"Inferred: {line}", "dim")
    for problem in () if unlabelled else dataset.problems:
        screen.prose(f"Check the data: {problem.message}", "yellow")
    screen.prose(f"Estimate: {forecast(experiment.plan)}")
    if warning := rows_lacking(experiment.plan):
        screen.prose(warning, "yellow")


def inferences(experiment: Experiment) -> list[str]:
    """An inferred instruction holds the labels and the schema, which are spelt out only once."""
    dataset = experiment.dataset
    texts = [text for arm in experiment.arms for text in arm.program.texts]
    is_sent = any(dataset.task.instruction in text for text in texts)
    lines = [line for line in dataset.inferred if is_sent or not line.startswith(INSTRUCTIONS)]
    if not any(getattr(arm.program, "enforce_schema", False) for arm in experiment.arms):
        lines = [line for line in lines if not line.startswith("Answer schema")]
    if is_sent and any(line.startswith(INSTRUCTIONS[0]) for line in lines):
        return list(map(without_spelling, lines))
    has_labels = any(line.startswith("Labels:") for line in lines)
    return [without_spelling(x) if has_labels and x.startswith("Answer") else x for x in lines]


def without_spelling(line: str) -> str:
    return re.sub(
        r"^(Labels|Answer schema): .* (\(set with --\w+\)\.)$", r"\1, from the gold \2", line
    )
