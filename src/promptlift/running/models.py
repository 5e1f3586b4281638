"""Opens the models that a job names."""

import json
import sys
from dataclasses import dataclass, field
from typing import Any, Self

from promptlift.errors import PromptliftError
from promptlift.models import Model, ModelSpec
from promptlift.models.choice import PROVIDERS
from promptlift.models.pool import ModelPool
from promptlift.options import Job, ModelOptions
from promptlift.programs import UserProgram

NOT_SENT = ("cache", "n", "num_generations", "rollout_id")
"""Settings of a DSPy LM that say how it is called, and are in no request."""


@dataclass
class ChosenModel:
    model: Model
    settings: dict[str, Any] = field(default_factory=dict)
    """The request settings of the `dspy.LM` that it was given as."""
    is_lm: bool = False

    @classmethod
    def open(cls, pool: ModelPool, given: Any, spec: ModelSpec) -> Self:
        if given is None or isinstance(given, str):
            return cls(pool.open(spec.model_copy(update={"name": given or None})))
        if not isinstance(given, getattr(sys.modules.get("dspy"), "BaseLM", ())):
            raise PromptliftError(
                f"A {type(given).__name__} is no model. Give a name or a dspy.LM."
            )
        from promptlift.models.dspy_provider import settings_of

        settings = {k: v for k, v in settings_of(given).items() if k not in NOT_SENT and is_json(v)}
        if limit := settings.pop("max_completion_tokens", None):
            settings["max_tokens"] = limit
        return cls(pool.open(spec.model_copy(update={"base_urls": []}), given), settings, True)


def shared_spec(job: ModelOptions, private: bool = False) -> ModelSpec:
    """What holds for each of a job's models."""
    shared = {"concurrency", "cache", "context", "timeout", "send_key", "trace"}
    price = job.price[0] if len(job.price) == 1 else None
    fields = job.model_dump(include=shared, exclude_none=True)
    return ModelSpec(base_urls=job.base_url, price=price, private=private, **fields)


def answering_models(
    job: Job, pool: ModelPool, spec: ModelSpec, code: list[UserProgram]
) -> list[ChosenModel]:
    names = job.model or [None if job.base_url else configured_lm(code)]
    prices: list[Any] = job.price if len(job.price) > 1 else [spec.price] * len(names)
    if len(prices) != len(names):
        raise PromptliftError(
            f"There are {len(prices)} prices for {len(names)} models. Give one --price for each "
            "--model, in the same order, or one for all."
        )
    specs = (spec.model_copy(update={"price": price}) for price in prices)
    return [ChosenModel.open(pool, name, own) for name, own in zip(names, specs, strict=True)]


def configured_lm(code: list[UserProgram]) -> Any:
    """The LM that a user's code would call in plain DSPy, if it has one."""
    if not code:
        return None
    import dspy

    predictors = (p for each in code if each.state for p in each.attached.predictors())
    return dspy.settings.lm or next((each.lm for each in predictors if each.lm), None)


def assisting_model(job: Job, pool: ModelPool, spec: ModelSpec, given: Any) -> Model:
    """A proposer or a judge is on the job's own server, unless its name alone names a provider."""
    prefix, own_prefix = (
        "".join(name.partition("/")[:2]) if isinstance(name, str) else ""
        for name in (given, *(job.model or [""])[:1])
    )
    is_on_server = job.base_url and (prefix not in PROVIDERS or prefix == own_prefix)
    if not (is_on_server and isinstance(given, str)):
        spec = spec.model_copy(update={"base_urls": [], "price": None, "concurrency": None})
    return ChosenModel.open(pool, given, spec).model


def is_json(value: Any) -> bool:
    try:
        return bool(json.dumps(value))
    except TypeError:
        return False
