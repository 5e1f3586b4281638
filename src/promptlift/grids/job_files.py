"""Points a job at its files in another place: beside an experiment file, or on a worker."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from promptlift.data.catalog import task_files
from promptlift.data.source import is_inline
from promptlift.options import Job
from promptlift.usercode import split_reference
from promptlift.yaml_files import is_yaml


def with_files(job: Job, move: Callable[[str], str], is_file: Callable[[str], bool]) -> Job:
    """The job, with each file that its arms or its graders name at the place that `move` gives."""

    def text_or_file(text: str) -> str:
        return move(text) if is_file(text) else text

    def file(entry: Any) -> Any:
        """The entry itself is a file, or `FILE.py:NAME`."""
        if not isinstance(entry, str):
            return entry
        path = split_reference(entry)[0] or entry
        return move(path) + entry.removeprefix(path)

    def name_or_file(entry: Any) -> Any:
        return file(entry) if entry and (is_yaml(entry) or split_reference(entry)[0]) else entry

    moves = dict.fromkeys(("prompt", "program", "tools"), file)
    moves |= dict.fromkeys(("technique", "beside", "grader"), name_or_file)
    update: dict[str, Any] = {key: list(map(to, getattr(job, key))) for key, to in moves.items()}
    update["metric"] = name_or_file(job.metric)
    update["keep"] = list(map(text_or_file, job.keep))
    update["judge"] = job.judge and text_or_file(job.judge)
    update["verdicts"] = file(job.verdicts)
    update["searchers"] = [
        s.model_copy(update={"algo": name_or_file(s.algo)}) for s in job.searchers
    ]
    return job.model_copy(update=update)


def relative_to(folder: Path, job: Job) -> Job:
    def move(name: str) -> str:
        return str((folder / Path(name).expanduser()).resolve())

    def model(name: str) -> str:
        path = name.removeprefix("local/")
        return f"local/{move(path)}" if path != name and Path(move(path)).exists() else name

    # What is no file stays a name, so that a misspelt one gets the catalog's advice.
    path = Path(move(job.dataset))
    is_file = job.dataset not in task_files() and (path.suffix or path.exists())
    schema = job.schema_file
    update = {
        "dataset": str(path) if is_file else job.dataset,
        "schema_file": schema if not schema or is_inline(schema) else move(schema),
        "judge_model": job.judge_model and model(job.judge_model),
        "model": list(map(model, job.model)),
        "proposer_model": job.proposer_model and model(job.proposer_model),
    }
    moved = with_files(job, move, lambda text: os.path.isfile(folder / text))  # noqa: PTH113
    return moved.model_copy(update=update)
