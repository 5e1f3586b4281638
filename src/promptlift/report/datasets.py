"""A dataset's checks, as the terminal shows them."""

import json
from typing import Any

from promptlift.data import Dataset
from promptlift.measure.power import detectable_gain
from promptlift.report.console import Screen, excerpt


def summary_of(dataset: Dataset) -> dict[str, Any]:
    """A dataset's summary, with the smallest gain that its held-out rows can show."""
    gain = detectable_gain(row.group for row in dataset.held_out)
    return dataset.summary() | {"detectable_gain": gain}


def show_dataset(screen: Screen, summary: dict[str, Any]) -> None:
    about, constant = summary["about"], summary["constant_score"]
    screen.line(summary["name"], "bold")
    facts = {
        "About": about["description"],
        "Licence": about["licence"],
        "Paper": about["paper"],
        "Rows": f"{summary['rows']:,} in {summary['groups']:,} groups: "
        f"{summary['train']:,} train, {summary['held_out']:,} held out",
        "Instruction": summary["instruction"],
        "Labels": excerpt(", ".join(map(str, summary["labels"] or ())), 600),
        "Schema": summary["schema"]
        and excerpt(json.dumps(summary["schema"], ensure_ascii=False), 600),
        "Headline": summary["headline"],
        "Graders": ", ".join(summary["graders"]),
        "Gates": ", ".join(summary["gates"]),
        "Always giving the commonest answer scores": constant and f"{constant['value']:.3f}",
        "Smallest gain the held-out rows can detect": f"about {summary['detectable_gain']:.2f}",
    }
    for name, fact in facts.items():
        if fact:
            screen.line(f"{name}: {fact}")
    for line in summary["inferred"]:
        screen.line(f"Inferred: {line}", "dim")
    for limit in about["limits"]:
        screen.line(f"Limit: {limit}", "dim")
    for problem in summary["problems"]:
        screen.line(f"Problem: {problem['message']}", "yellow")
    if not summary["problems"]:
        screen.line("The checks found no problem.", "green")
