"""Runs DSPy code so that each of its calls passes the gateway, whichever LM it names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dspy
from dspy.utils.callback import BaseCallback

from promptlift.errors import PromptliftError
from promptlift.models import Model, Reply, Request
from promptlift.models.dspy_lm import SEND, GatewayLM
from promptlift.models.pool import Client, ModelPool

DEFAULT_ADAPTER = dspy.XMLAdapter(use_native_function_calling=True)


class Escalated(BaseException):
    """Carries a failure past DSPy and a user's code, which would take it for the prompt's fault."""


@contextmanager
def escalating() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Escalated from error


@contextmanager
def metered(client: Client, lm: GatewayLM, **settings: Any) -> Iterator[None]:
    """DSPy's settings for code whose calls the client is to send. A failed call ends it."""

    def send(request: Request, model: Model) -> Reply:
        with escalating():
            return client(request, model)

    adapter = dspy.settings.adapter
    if not isinstance(adapter, MeteringAdapter):
        adapter = MeteringAdapter(adapter, client.pool)
    ours = {"lm": lm, "adapter": adapter, "disable_history": True, "trace": [], SEND: send}
    try:
        with dspy.context(**ours | settings):
            yield
    except Escalated as escalated:
        raise escalated.__cause__ or escalated from None


class MeteringAdapter:
    """The user's own adapter, but for an LM that their code brings, which it sends metered."""

    def __init__(self, adapter: Any, pool: ModelPool) -> None:
        self.adapter, self.pool = adapter or DEFAULT_ADAPTER, pool

    def __call__(self, lm: Any, *arguments: Any, **options: Any) -> Any:
        lm = self._metered(lm)
        return (lm.own_adapter or self.adapter)(lm, *arguments, **options)

    async def acall(self, lm: Any, *arguments: Any, **options: Any) -> Any:
        return await self.adapter.acall(self._metered(lm), *arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.adapter, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> "MeteringAdapter":
        return self

    def _metered(self, lm: Any) -> GatewayLM:
        with escalating():
            return self.pool.metered(lm)


class StrayCalls:
    """Stands where DSPy reports usage, to stop a module whose calls would pass the caps unseen."""

    def add_usage(self, model: str, usage: Any) -> None:
        if not GatewayLM.is_calling():
            with escalating():
                raise PromptliftError(
                    f"The program calls {model} through an LM that promptlift cannot reach, so "
                    "the call is not cached, capped or counted. Keep that LM as an attribute of "
                    "the module, or give it to a predictor with `set_lm`."
                )


class StrayThreads(BaseCallback):
    """Stops a predictor on a thread that lacks our settings, and so would use another LM."""

    def on_module_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if not dspy.settings.get(SEND):
            with escalating():
                raise PromptliftError(
                    "The program calls a predictor on a thread of its own, where the call would "
                    "not be cached, capped or counted. Use dspy.Parallel, or run the thread's "
                    "work in `contextvars.copy_context()`."
                )


def lm_attributes(module: Any) -> Iterator[tuple[str, Any, str]]:
    """Each LM that a module or one of its parts holds: its path, its holder and its name there."""
    for path, part in module.named_sub_modules():
        for name, value in vars(part).items():
            if isinstance(value, dspy.BaseLM):
                yield f"{path}.{name}", part, name


def meter_own_lms(module: Any, pool: ModelPool) -> None:
    """Send the calls of a module's own LMs through the gateway, and refuse any that evade it."""
    replace_lms(module, lambda _, lm: pool.metered(lm))
    for predictor in module.predictors():
        predictor.callbacks = [*predictor.callbacks, StrayThreads()]


def replace_lms(module: Any, replacement: Callable[[str, Any], Any]) -> None:
    for path, holder, name in list(lm_attributes(module)):
        setattr(holder, name, replacement(path, getattr(holder, name)))
