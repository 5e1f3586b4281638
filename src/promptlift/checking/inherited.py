"""The options that a check takes over from its reference, where the user gives none."""

from pathlib import Path
from typing import Any

from promptlift import usercode
from promptlift.checking.reference import Heading
from promptlift.errors import PromptliftError
from promptlift.history.results import RunArm
from promptlift.models.choice import PROVIDERS
from promptlift.options import SearchOptions, listed
from promptlift.programs import UserProgram
from promptlift.records.run import Arm

PROGRAM_OPTIONS = {"technique", "prompt", "prompt_text", "program"}
SERVER_OPTIONS = {"base_url", "send_key", "price", "concurrency", "context", "timeout"}
OF_ONE_RUN = {"max_calls", "max_cost", "trace", "limit", "sample_seed", "searchers", "beside"}
NOT_INHERITED = {*OF_ONE_RUN, *SearchOptions.model_fields, *PROGRAM_OPTIONS}
NOT_INHERITED |= {"model", *SERVER_OPTIONS}  # These depend on what the user gives.


def inherited(given: dict[str, Any], reference: Heading, stored: RunArm | None) -> dict[str, Any]:
    """The given options, over the reference's."""
    options = reference.model_dump(include={"develop", "paraphrases", "repeats"})
    if reference.private:
        given = given | {"private": True}
    if stored is None:
        return options | given
    options |= stored.run.job.model_dump(exclude=NOT_INHERITED) | model_options(given, stored)
    return options | ({} if gives_program(given) else program_options(stored)) | given


def model_options(given: dict[str, Any], stored: RunArm) -> dict[str, Any]:
    job, model = stored.run.job, stored.arm.model
    if model.kind == "dspy" and "base_url" not in given:
        if job.model and "model" not in given:
            raise PromptliftError(
                f"Run {stored.run.run_id} used a dspy.LM, whose address and key are not stored. "
                "Give the model again."
            )
        return {}
    if not is_on_same_server(given, stored.arm):
        return {"model": model.name}
    require_whole_address(stored)
    names = list(dict.fromkeys(arm.model.name for arm in stored.run.results))
    price = [job.price[names.index(model.name)]] if len(job.price) > 1 else job.price
    own = {"model": model.name, "price": [] if "model" in given else price}
    return job.model_dump(include=SERVER_OPTIONS) | own


def gives_program(given: dict[str, Any]) -> bool:
    return any(given.get(name) for name in PROGRAM_OPTIONS)


def program_options(stored: RunArm) -> dict[str, Any]:
    """The user's file as it is now, where that is what they ship, and else the run's copy."""
    program = stored.arm.program
    option, path = file_of(stored) or ("", "")
    if stored.arm.search:
        return {"program": program}
    if isinstance(program, UserProgram):
        return {"program": as_it_is_now(program)}
    if not Path(path).is_file():
        return {"program": program}
    return {option: path} | ({"max_tokens": program.max_tokens} if option == "prompt" else {})


def as_it_is_now(program: UserProgram) -> Any:
    """The user's code, without the run's copy of its instructions, which would hide an edit.

    An unchanged class keeps that copy, as the instance that was measured may have had its own.
    """
    from promptlift.programs.user_objects import hashes_of, imported, runnable

    file, name = usercode.split_reference(program.source)
    try:
        # Code that is already running, such as the calling script, must not be run again.
        running = imported(file, name) if file else None
        code = running or usercode.load_object(program.source)
        code_hash = hashes_of(runnable(code, program.source))["code_hash"]
    except PromptliftError:
        return program  # Loading it says what is missing.
    is_unchanged_class = isinstance(code, type) and code_hash == program.code_hash
    return program if is_unchanged_class else running or program.source


def file_of(stored: RunArm) -> tuple[str, str] | None:
    """The option and the user's file that an arm came from, if it came from one."""
    job, arm = stored.run.job, stored.arm
    programs = [path for path in job.program if Path(path).suffix]
    files = [
        (option, path)
        for option, paths in (("prompt", job.prompt), ("program", programs))
        for path in paths
        if Path(path).name == arm.origin
    ]
    # Files of one name, from different folders, became arms in the order in which they were given.
    earlier = stored.run.results[: stored.number]
    place = sum((each.origin, each.model) == (arm.origin, arm.model) for each in earlier)
    return files[min(place, len(files) - 1)] if files else None


def about_the_program(stored: RunArm, checked: Arm) -> str | None:
    """Says which program is checked, wherever the file and the run's copy of it may differ."""
    then, now, run = stored.arm.program, checked.program, f"run {stored.run.run_id}"
    if isinstance(then, UserProgram) and isinstance(now, UserProgram):
        is_edited = (then.code_hash, then.texts) != (now.code_hash, now.texts)
        return f"The code of {then.name} has changed since {run}." if is_edited else None
    if not (file := file_of(stored)):
        return None
    option, path = file
    if stored.arm.search:
        return f"This checks what {run} found, not {path}. To check that, add --{option} {path}."
    if not Path(path).is_file():
        return f"{path} is not there now, so this checks the copy that {run} kept."
    is_edited = (then.texts, then.demo_values) != (now.texts, now.demo_values)
    return f"{path} has changed since {run}, and is checked as it is now." if is_edited else None


def is_on_same_server(given: dict[str, Any], arm: Arm) -> bool:
    """Another model's name stays on the run's server, unless it starts with another provider."""
    if "base_url" in given:
        return False
    others = tuple(prefix for prefix in PROVIDERS if not arm.model.name.startswith(prefix))
    names = listed(given.get("model"))
    return all(isinstance(name, str) and not name.startswith(others) for name in names)


def require_whole_address(stored: RunArm) -> None:
    """A query may choose the deployment, so the address without it may be another model."""
    recorded = " ".join(stored.run.job.base_url)
    had_query = bool(recorded) and "?" in stored.arm.model.identity
    if "=withheld" in recorded or (had_query and "?" not in recorded):
        raise PromptliftError(
            f"The address of run {stored.run.run_id} had a query that was not stored, as it may "
            "hold a key. Give the whole address again as --base-url."
        )
