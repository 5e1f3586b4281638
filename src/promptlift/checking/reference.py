"""What a check is held to: one arm's score on each row, from the store or from a file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from promptlift.data import Example
from promptlift.data.example import digest
from promptlift.errors import PromptliftError, explain
from promptlift.files import read_text, write_whole
from promptlift.models.choice import PROVIDERS
from promptlift.options import DataOptions, listed
from promptlift.records.run import Arm, Run
from promptlift.records.store import CHECK_SUFFIX, Store

Stored = tuple[Run, Arm]

PROGRAM_OPTIONS = ("technique", "prompt", "prompt_text", "program")
SERVER_OPTIONS = {"base_url", "send_key", "price", "concurrency", "context", "timeout"}
SETTINGS = {"enforce_schema", "temperature", "max_tokens", "seed"}
"""A run's caps, tracer and search options were for that run alone, and are not inherited."""


def row_key(row: Example) -> str:
    return digest(row.id)  # An id may itself be a row's text.


class Reference(BaseModel):
    """It holds no text of any row, so it can be committed."""

    format: Literal[1] = 1
    run_id: str
    arm: str
    model: str
    dataset: str
    content_hash: str
    private: bool
    develop: bool
    paraphrases: bool
    repeats: int
    scores: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(min_length=1)

    @classmethod
    def of(cls, run: Run, arm: Arm) -> Self:
        with Store() as store:
            rows = store.examples(run.run_id)
            scores = store.scores(run.run_id, run.results.index(arm))
        return cls(
            run_id=run.run_id,
            arm=arm.name,
            model=arm.model.name,
            dataset=run.dataset.name,
            content_hash=run.dataset.content_hash,
            private=run.dataset.private,
            develop=run.job.develop,
            paraphrases=run.job.paraphrases,
            repeats=run.job.repeats,
            scores=dict(sorted((row_key(row), scores[at].quality) for at, row in enumerate(rows))),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError as error:
            raise PromptliftError(
                f"{path} is not a file that `check --save` wrote: {explain(error)}"
            ) from error

    def save(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=2) + "\n")


def find_reference(
    against: str | Path | Run | None, arm: str | None
) -> tuple[Reference | None, Stored | None]:
    """The reference that `--against` names, and its run and arm if they are in the store."""
    against = against.run_id if isinstance(against, Run) else against
    if against is None or Path(against).suffix or Path(against).is_file():
        if arm:
            raise PromptliftError("--arm picks an arm of a stored run. Give --against its id.")
        return None if against is None else Reference.load(Path(against)), None
    with Store() as store:
        run = store.load(str(against))
    if run.status != "complete":
        raise PromptliftError(f"Run {run.run_id} is incomplete. Check against a complete run.")
    if against == "latest" and run.run_id.endswith(CHECK_SUFFIX):
        raise PromptliftError(
            "The stored runs are all checks, which `latest` passes over. Give --against an id."
        )
    return Reference.of(run, run.arm(arm)), (run, run.arm(arm))


def inherited(
    given: dict[str, Any], reference: Reference, stored: Stored | None, folder: Path
) -> dict[str, Any]:
    """The given options, over the reference's. Its program is written to the folder if needed."""
    options = reference.model_dump(include={"develop", "paraphrases", "repeats"})
    if reference.private:
        given = given | {"private": True}
    if stored is None:
        return options | given
    run, arm = stored
    names = {*DataOptions.model_fields, *SETTINGS}
    if is_on_same_server(given, arm):
        names |= SERVER_OPTIONS - ({"price"} if "model" in given else set())
    options = run.job.model_dump(include=names) | options | {"model": arm.model.name}
    if not any(given.get(name) for name in PROGRAM_OPTIONS):
        options["program"] = folder / run.program_path(arm).name
        options["program"].write_text(arm.program.to_yaml(), encoding="utf-8")
    return options | given


def is_on_same_server(given: dict[str, Any], arm: Arm) -> bool:
    """Another model's name stays on the run's server, unless it starts with another provider."""
    if "base_url" in given:
        return False
    others = tuple(prefix for prefix in PROVIDERS if not arm.model.name.startswith(prefix))
    return not any(name.startswith(others) for name in listed(given.get("model")))
