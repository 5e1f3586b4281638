"""The options that a check takes over from its reference, where the user gives none."""

from pathlib import Path
from typing import Any

from promptlift.checking.reference import Heading
from promptlift.errors import PromptliftError
from promptlift.history.results import RunArm
from promptlift.models.choice import PROVIDERS
from promptlift.options import SearchOptions, listed
from promptlift.records.run import Arm

PROGRAM_OPTIONS = {"technique", "prompt", "prompt_text", "program"}
SERVER_OPTIONS = {"base_url", "send_key", "price", "concurrency", "context", "timeout"}
OF_ONE_RUN = {"max_calls", "max_cost", "trace", "limit", "sample_seed", "searchers", "beside"}
NOT_INHERITED = {*OF_ONE_RUN, *SearchOptions.model_fields, *PROGRAM_OPTIONS}


def inherited(
    given: dict[str, Any], reference: Heading, stored: RunArm | None, folder: Path
) -> dict[str, Any]:
    """The given options, over the reference's."""
    options = reference.model_dump(include={"develop", "paraphrases", "repeats"})
    if reference.private:
        given = given | {"private": True}
    if stored is None:
        return options | given
    job, arm = stored.run.job, stored.arm
    left_out = NOT_INHERITED | ({"price"} if "model" in given else set())
    if is_on_same_server(given, arm):
        require_whole_address(stored)
    else:
        left_out |= SERVER_OPTIONS
    options = job.model_dump(exclude=left_out) | options | {"model": arm.model.name}
    if not gives_program(given):
        if source := source_of(stored):
            options |= dict([source])
            options["max_tokens"] = (
                job.max_tokens if source[0] == "program" else arm.program.max_tokens
            )
        else:
            options["program"] = folder / stored.run.program_path(arm).name
            options["program"].write_text(arm.program.to_yaml(), encoding="utf-8")
    return options | given


def gives_program(given: dict[str, Any]) -> bool:
    return any(given.get(name) for name in PROGRAM_OPTIONS)


def file_of(stored: RunArm) -> tuple[str, str] | None:
    """The option and the user's file that an arm came from, if it came from one."""
    job, arm = stored.run.job, stored.arm
    files = [
        (option, path)
        for option in ("prompt", "program")
        for path in getattr(job, option)
        if Path(path).name == arm.origin
    ]
    # Files of one name, from different folders, became arms in the order in which they were given.
    earlier = stored.run.results[: stored.number]
    place = sum((each.origin, each.model) == (arm.origin, arm.model) for each in earlier)
    return files[min(place, len(files) - 1)] if files else None


def source_of(stored: RunArm) -> tuple[str, str] | None:
    """That file, if it is still there and is what the user ships: no search has changed it."""
    file = file_of(stored)
    return file if file and not stored.arm.search and Path(file[1]).is_file() else None


def about_the_program(stored: RunArm, checked: Arm) -> str | None:
    """Says which program is checked, wherever the file and the run's copy of it may differ."""
    if not (file := file_of(stored)):
        return None
    (option, path), run = file, f"run {stored.run.run_id}"
    if source_of(stored):
        is_edited = checked.program.stages != stored.arm.program.stages
        return (
            f"{path} has changed since {run}, and is checked as it is now." if is_edited else None
        )
    if stored.arm.search:
        return f"This checks what {run} found, not {path}. To check that, add --{option} {path}."
    return f"{path} is not there now, so this checks the copy that {run} kept."


def is_on_same_server(given: dict[str, Any], arm: Arm) -> bool:
    """Another model's name stays on the run's server, unless it starts with another provider."""
    if "base_url" in given:
        return False
    others = tuple(prefix for prefix in PROVIDERS if not arm.model.name.startswith(prefix))
    return not any(name.startswith(others) for name in listed(given.get("model")))


def require_whole_address(stored: RunArm) -> None:
    """A query may choose the deployment, so the address without it may be another model."""
    recorded = " ".join(stored.run.job.base_url)
    had_query = bool(recorded) and "?" in stored.arm.model.identity
    if "=withheld" in recorded or (had_query and "?" not in recorded):
        raise PromptliftError(
            f"The address of run {stored.run.run_id} had a query that was not stored, as it may "
            "hold a key. Give the whole address again as --base-url."
        )
