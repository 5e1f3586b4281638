"""The form of a new run, and the only jobs that it can ask for."""

import os
import re
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict

from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS
from promptlift.models.choice import PROVIDERS
from promptlift.models.embedded.source import HUB_ID
from promptlift.models.endpoint import without_credentials
from promptlift.optimizers import OPTIMIZERS
from promptlift.options import DataOptions, Job, Kind
from promptlift.programs import technique_names
from promptlift.web import uploads

MODEL_NAME = re.compile(r"[\w.:@+-]+(/\w[\w.:@+-]*)*", re.ASCII)
SETTINGS = {"repeats", "limit", "temperature", "max_tokens", "price", "max_calls", "max_cost"}


def default(option: str) -> Any:
    return Job.model_fields[option].default


class RunForm(BaseModel):
    """Values stay as typed, so that a form with a fault can be shown again."""

    model_config = ConfigDict(extra="forbid")

    dataset: str
    input: list[str] = []
    expected: list[str] = []
    group: str = ""
    task: str = ""
    grader: str = ""
    labels: str = ""
    private: bool = False

    kind: Kind = "optimize"
    prompt_text: str = ""
    rival_text: str = ""
    enforce_schema: bool = False
    technique: str = ""
    techniques: list[str] = []
    algo: list[str] = []
    budget: str = str(default("budget"))
    proposer_model: str = ""
    static: bool = False
    no_demos: bool = False

    model: str = ""
    model_name: str = ""
    base_url: str = ""
    price: str = ""

    repeats: str = str(default("repeats"))
    limit: str = ""
    temperature: str = ""
    max_tokens: str = ""
    paraphrases: bool = False
    max_calls: str = ""
    max_cost: str = ""
    confirmed: str = ""
    """The large estimate that the user has agreed to."""

    def data_options(self) -> DataOptions:
        return DataOptions.of(
            dataset=uploads.locate(self.dataset),
            input=self.input,
            expected=self.expected,
            group=self.group or None,
            task=as_written(self.task) or None,
            grader=among(GRADERS, "grader", self.grader),
            labels=self.labels,
            private=self.private,
        )

    def job(self) -> Job:
        settings = {name: getattr(self, name).strip() or None for name in SETTINGS}
        options = self._program() | self._model() | self._search() | settings
        return Job.of(kind=self.kind, **dict(self.data_options()), **options)

    def _program(self) -> dict[str, Any]:
        texts = [self.prompt_text, self.rival_text if self.kind == "compare" else ""]
        chosen = self.techniques if self.kind == "compare" else [self.technique]
        return {
            "prompt_text": [as_written(text) for text in texts if text.strip()],
            "technique": among(technique_names(), "technique", *chosen),
            "enforce_schema": self.enforce_schema,
            "paraphrases": self.paraphrases,
        }

    def _model(self) -> dict[str, Any]:
        address, typed = self.base_url.strip(), self.model_name.strip()
        if address.rstrip("/") != without_credentials(address):
            raise PromptliftError(
                "The page keeps no key: give the server's address without a login or a query. "
                "For a server that needs a key, use the command line."
            )
        if address and not typed:
            raise PromptliftError("Type the name by which that server knows the model.")
        names = [name.strip() for name in (typed or self.model).split(",") if name.strip()]
        return {
            # To a server at a typed address, a name is only text in the request.
            "model": names if address else list(map(known_model, names)),
            "base_url": address or None,
            "send_key": False,
        }

    def _search(self) -> dict[str, Any]:
        if self.kind != "optimize":
            return {}
        proposer = self.proposer_model.strip()
        if proposer.startswith(PROVIDERS) or (proposer and not self.base_url.strip()):
            known_model(proposer)
        return {
            "algo": among(OPTIMIZERS, "optimizer", *self.algo) or None,
            "budget": self.budget.strip() or None,
            "proposer_model": proposer or None,
            "static": self.static,
            "demos": not self.no_demos,
        }


def as_written(text: str) -> str:
    """A browser sends each line break of a text area as CR LF."""
    return text.replace("\r\n", "\n")


def among(known: Collection[str], what: str, *names: str) -> list[str]:
    """Names from a fixed list. The library would read others as paths."""
    for name in filter(None, names):
        if name not in known:
            raise PromptliftError(f"There is no {what} {name!r}. Choose one from the list.")
    return list(filter(None, names))


def known_model(name: str) -> str:
    """A name that is no path, and no address: some providers would send their key to one."""
    if name.startswith("local/"):
        hub_id = name.removeprefix("local/")
        if HUB_ID.fullmatch(hub_id) and not os.path.lexists(hub_id):
            return name
        raise PromptliftError(
            "After local/ the page takes a Hub id, such as Qwen/Qwen2.5-0.5B-Instruct. "
            "For a model on disk, use the command line."
        )
    if MODEL_NAME.fullmatch(name) and ("/" not in name or name.startswith(PROVIDERS)):
        return name
    raise PromptliftError(
        f"The page does not take the model {name!r}. Start its name with one of "
        f"{', '.join(PROVIDERS)}, or give its server's address."
    )
