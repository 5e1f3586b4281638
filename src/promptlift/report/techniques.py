"""The list of techniques, on a terminal."""

from promptlift.history.techniques import TechniqueRecord
from promptlift.report.console import Screen
from promptlift.report.wording import interval


def show_techniques(screen: Screen, records: list[TechniqueRecord]) -> None:
    if model := next((each.model for each in records if each.model), None):
        screen.line(f"Model: {model}")
    screen.table(["Technique", "Calls a row", "Paper", "Evidence"], map(cells, records))
    screen.line("* In `--techniques literature`.")
    screen.line(
        "Runs may differ in rows and settings. `compare` puts techniques on the same ones."
        if model
        else "Name the --dataset and --model of a stored run to see its figures here."
    )


def cells(record: TechniqueRecord) -> list[str]:
    evidence: str = record.status
    if record.run_id:
        verdict = f", {record.verdict}" if record.verdict else ""
        evidence += f": {interval(record.quality)} on {record.n} rows{verdict} ({record.run_id})"
    calls = f"up to {record.most_calls}" if record.most_calls > 1 else "1"
    return [record.name + " *" * record.literature, calls, record.paper, evidence]
