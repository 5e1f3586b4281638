"""What is exported: one arm of a run, and what its user is told about it."""

import json
from dataclasses import dataclass
from typing import Any, NoReturn

from promptlift.errors import PromptliftError
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store

Files = dict[str, str]


@dataclass
class ExportedArm:
    run: Run
    arm: Arm
    notes: list[str]
    snippet: str = ""
    """Python to paste, which the last note introduces."""

    @staticmethod
    def of(run: Run, name: str | None) -> "ExportedArm":
        if run.status != "complete":
            raise PromptliftError(
                f"Run {run.run_id} is incomplete, so it has measured nothing to export. "
                "Resume it with the command that began it."
            )
        with Store(reveal=True) as store:
            run = store.load(run.run_id)
        arm, notes = run.arm(name), []
        if arm.model.kind == "compatible" and any("?" in url for url in run.job.base_url):
            notes.append("The query of the server's address is left out. Add it where you call it.")
        return ExportedArm(run, arm, notes)

    @property
    def measured_with(self) -> dict[str, Any]:
        dataset = self.run.dataset
        return {
            "dataset": {"name": dataset.name, "content_hash": dataset.content_hash},
            "model": self.arm.model.identity,
            "repeats": self.run.job.repeats,
            "versions": self.run.versions,
        }

    def refuse(self, form: str, because: str, instead: str) -> NoReturn:
        raise PromptliftError(
            f"`{form}` cannot hold {self.arm.name}: {because}. Export it with --to {instead}."
        )


def json_file(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
