"""Measures a judge against people's verdicts, and tunes it on some of them."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from promptlift.errors import PromptliftError
from promptlift.files import write_whole
from promptlift.judging.calibration import verdicts_dataset
from promptlift.judging.judge import Judge
from promptlift.judging.sheet import ColumnNames, read_verdicts
from promptlift.measure.judged import Agreement, CheckedReply, agreement
from promptlift.options import Job, JudgeOptions
from promptlift.phrasing import counted
from promptlift.programs import Program
from promptlift.records.run import Run
from promptlift.records.store import CHECK_SUFFIX, Store
from promptlift.running.arms import BASELINE
from promptlift.running.experiment import Experiment
from promptlift.running.watcher import Watcher
from promptlift.yaml_files import is_yaml


class JudgeCheck(BaseModel):
    run: Run
    """Its quality is agreement with people, and its baseline is the judge as it was given."""
    agreement: dict[str, Agreement] = {}
    """By arm, on replies that no arm was tuned on. Empty if the run is incomplete."""
    judge: Judge | None = Field(default=None, exclude=True)
    """The winner."""
    notes: list[str] = []
    saved_as: Path | None = None


class Calibration(Experiment):
    """A run whose program is a judge. Making one sends nothing."""

    def __init__(self, options: dict[str, Any]) -> None:
        own = {name: options.pop(name, None) for name in JudgeOptions.model_fields}
        self.chosen = chosen = JudgeOptions.of(**own)
        self.start = Judge.of(chosen.judge)
        if chosen.save:
            check_target(Path(chosen.save), chosen.force)
        columns = ColumnNames(**{name: getattr(chosen, name) for name in ColumnNames._fields})
        verdicts = read_verdicts(chosen.verdicts, columns)
        dataset = verdicts_dataset(self.start, verdicts, Path(chosen.verdicts).stem, chosen.private)
        options |= {
            "kind": "optimize" if chosen.tune else "benchmark",
            "dataset": chosen.verdicts,
            "private": chosen.private,
            "model": options.get("model") or chosen.judge_model or self.start.model,
            "program": [self.start.program],
            "repeats": 1,
            "static": True,  # Fixed demos are a prefix that every call shares.
        }
        super().__init__(Job.of(**options), dataset)
        self.run_id += f"-judge{CHECK_SUFFIX}"  # So that it does not become `latest`.
        self.arms[0].name = self.plan.arms[0] = BASELINE
        for arm in self.arms:
            arm.has_default_limit = True

    def result(self, watcher: Watcher | None = None) -> JudgeCheck:
        check = JudgeCheck(run=self.run(watcher))
        if not check.run.winner:
            return check
        names = [arm.name for arm in self.arms]
        with Store(reveal=True) as store:
            check.agreement = {name: self._agreement(store, at) for at, name in enumerate(names)}
        check.notes = [
            f"{arm.name} gave no verdict on {counted(arm.errors, 'reply', 'replies')}, and each "
            "counts as a disagreement."
            for arm in check.run.results
            if arm.errors
        ]
        winner = self.arms[names.index(check.run.winner)]
        assert isinstance(winner.program, Program)
        check.judge = Judge(
            kind=self.start.kind,
            model=winner.model.name,
            agreement=check.agreement[winner.name],
            program=winner.program,
        )
        if self.chosen.save:
            check.saved_as = Path(self.chosen.save)
            write_whole(check.saved_as, check.judge.to_yaml())
        return check

    def _agreement(self, store: Store, arm: int) -> Agreement:
        """A reply on which the judge gives no verdict counts as a disagreement."""
        checked = []
        for row, reply in zip(self.rows, store.first_replies(self.run_id, arm), strict=True):
            people = row.expected["verdict"] == "pass"
            judge = people if reply.quality else not people
            checked.append(CheckedReply(judge, people, row.columns["reply_length"], row.group))
        return agreement(checked)


def check_target(path: Path, force: bool) -> None:
    if not is_yaml(path):
        raise PromptliftError(f"A judge is saved as YAML. Write --save {path.stem}.yaml.")
    if not path.parent.is_dir():
        raise PromptliftError(f"There is no folder {path.parent} to save the judge in. Make it.")
    if path.exists() and not force:
        raise PromptliftError(f"{path} already exists. Choose another name, or add --force.")
