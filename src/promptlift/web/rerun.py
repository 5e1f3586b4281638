"""The form that would make a stored run again."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS, is_label_metric
from promptlift.judging.judge import FRAME, RUBRICS
from promptlift.optimizers import OPTIMIZERS
from promptlift.options import LIFTED_BUDGET
from promptlift.programs import Program, technique_names
from promptlift.programs.library import expand_techniques
from promptlift.programs.prompts import INPUT_TURN
from promptlift.records.run import Arm, Run
from promptlift.web import uploads
from promptlift.web.form import BUDGETS, OF_ONE_LABEL, SETTINGS, RunForm, default

AS_THEY_ARE = {
    "kind",
    "goal",
    "input",
    "expected",
    "enforce_schema",
    "static",
    "paraphrases",
    "develop",
}
AS_TEXT = (*SETTINGS, "sheet", "header_row", "group", "task", "margin", *BUDGETS)
MODELS = ("proposer_model", "judge_model")
NOT_ON_THE_PAGE = {
    "program": "its program",
    "tools": "its tools",
    "schema_file": "its schema",
    "param": "its request settings",
    "verdicts": "its file of verdicts",
    "context": "its context window",
    "searchers": "its optimizers' own settings",
    "beside": "the techniques beside its optimizers",
}


class Rerun:
    """`form` has an empty `dataset` if the rows are not at hand. `left_out` is what it lacks."""

    def __init__(self, run: Run) -> None:
        self.run, self.job = run, run.job
        self.left_out = [what for name, what in NOT_ON_THE_PAGE.items() if getattr(run.job, name)]
        self.form = RunForm.model_validate(
            {"dataset": self._dataset(), "private": run.dataset.private}
            | self.job.model_dump(include=AS_THEY_ARE)
            | self._typed()
            | self._grading()
            | self._judge()
            | self._prompts()
            | self._techniques()
            | self._search()
            | self._model()
        )

    def _typed(self) -> dict[str, str]:
        values = self.job.model_dump(include={*AS_TEXT, *MODELS}, exclude_none=True)
        if self.job.budget == LIFTED_BUDGET:
            del values["budget"]
        return {name: str(value) for name, value in values.items()}

    def _dataset(self) -> str:
        """A file that a command read becomes an upload, so that an upload's guards hold for it."""
        source, path = self.job.dataset, Path(self.job.dataset)
        if uploads.is_named(source):
            return source
        if key := uploads.key_of(source):
            return key
        with suppress(OSError, PromptliftError), path.open("rb") as file:
            return uploads.keep(path.name, file, private=self.run.dataset.private)
        return ""

    def _known(
        self, names: Collection[str], known: Collection[str], what: str, most: int | None = None
    ) -> list[str]:
        kept = [name for name in names if name in known][:most]
        self.left_out += [f"the {what} {Path(name).name}" for name in names if name not in kept]
        return kept

    def _grading(self) -> dict[str, str]:
        grader = "".join(self._known(self.job.grader, GRADERS, "grader", most=1))
        fields = {"grader": grader, "labels": ", ".join(self.job.labels)}
        name, _, label = (metric := self.job.metric or "").partition(":")
        if metric and not is_label_metric(metric):
            name = "".join(self._known([metric], GRADERS, "metric"))
        return fields | {"metric": name, "metric_label": label * (name in OF_ONE_LABEL)}

    def _judge(self) -> dict[str, str]:
        """As the run used it, as the job may only name a file."""
        if not (judge := self.run.judge):
            return {}
        instruction = judge.program.answering.instruction
        rubric = instruction.removeprefix(RUBRICS[judge.kind]).removesuffix(FRAME).strip()
        is_tuned = judge.program.fitted_on or (rubric and judge.kind != "rubric")
        self.left_out += ["its judge's tuning"] * bool(is_tuned)
        return {"judge": judge.kind, "rubric": rubric * (judge.kind == "rubric")}

    def _prompts(self) -> dict[str, str]:
        """A prompt file is taken as the run measured it, whatever has become of the file."""
        of_files = self.run.results[: len(self.job.prompt)]
        texts = [*map(prompt_of, of_files), *self.job.prompt_text]
        self.left_out += ["all prompts but the first two"] * (len(texts) > 2)
        return dict(zip(("prompt_text", "rival_text"), texts, strict=False))

    def _techniques(self) -> dict[str, str | list[str]]:
        names = self._known(expand_techniques(self.job.technique), technique_names(), "technique")
        return (
            {"techniques": names} if self.job.kind == "compare" else {"technique": "".join(names)}
        )

    def _search(self) -> dict[str, str | bool | list[str]]:
        job, texts = self.job, self.run.results[0].program.texts
        algo = self._known(OPTIMIZERS if "all" in job.algo else job.algo, OPTIMIZERS, "optimizer")
        keep = [text for text in map(str.strip, job.keep) if any(text in own for own in texts)]
        self.left_out += ["its file of text to keep"] * (len(keep) < len(job.keep))
        kept = "\n\n".join(keep)
        return {"algo": algo or default("algo"), "keep": kept, "no_demos": not job.demos}

    def _model(self) -> dict[str, str]:
        names = ", ".join(self.run.model_names)
        is_listed = all(arm.model.kind in ("embedded", "ollama") for arm in self.run.results)
        self.left_out += ["all servers but the first"] * (len(self.job.base_url) > 1)
        return {
            "model" if is_listed else "model_name": names,
            "base_url": "".join(self.job.base_url[:1]),
            "price": "; ".join(self.job.price),
        }


def prompt_of(arm: Arm) -> str:
    """A user's prompt as they would write it: text, or a JSON list of chat messages."""
    assert isinstance(arm.program, Program)
    stage = arm.program.answering
    if (stage.role, stage.turns) in (("user", []), ("system", [INPUT_TURN])):
        return stage.instruction
    turns = [{"role": stage.role, "content": stage.instruction}, *stage.turns]
    return json.dumps(turns, ensure_ascii=False, indent=2)
