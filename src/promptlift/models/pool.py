"""The models of one run, and the client through which a program reaches them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import RLock
from typing import TYPE_CHECKING, Any, Self

from promptlift.models.call import Reply, Request
from promptlift.models.gateway import Model
from promptlift.models.ledger import Ledger
from promptlift.models.spec import ModelSpec

if TYPE_CHECKING:
    from promptlift.models.dspy_lm import GatewayLM

Send = Callable[[Request, Model], Reply]
OpenModel = Callable[..., Model]
"""Takes what `Model` takes."""


class ModelPool:
    """Every model that a run calls, on one ledger. A user's code may add its own LMs as it runs."""

    def __init__(self, ledger: Ledger, defaults: ModelSpec, open_model: OpenModel = Model) -> None:
        self.ledger, self.models = ledger, list[Model]()
        self._defaults, self._open_model = defaults, open_model
        self._by_identity: dict[str, Model] = {}
        self._lock = RLock()

    def open(self, spec: ModelSpec, lm: Any = None) -> Model:
        """The model of a spec or, with the spec's other settings, that of a `dspy.LM`."""
        if lm is None:
            return self._added(self._open_model(spec, self.ledger))
        from promptlift.models.dspy_lm import GatewayLM
        from promptlift.models.dspy_provider import DSPyProvider, identity_of

        with self._lock:
            is_ours = isinstance(lm, GatewayLM)
            identity = lm.gateway.identity if is_ours else identity_of(lm)
            if identity not in self._by_identity:
                if is_ours:
                    route = lm.gateway.spec.model_dump(include={"name", "base_urls", "context"})
                    model = self.open(spec.model_copy(update=route))
                else:
                    model = self._added(self._open_model(spec, self.ledger, DSPyProvider(lm)))
                self._by_identity[identity] = model
            return self._by_identity[identity]

    def metered(self, lm: Any) -> "GatewayLM":
        """An LM that asks as this one does, through the gateway."""
        from promptlift.models.dspy_lm import GatewayLM

        if isinstance(lm, GatewayLM) and lm.gateway in self.models:
            return lm
        return GatewayLM(self.open(self._defaults, lm), lm)

    def cancel(self) -> None:
        for model in self.models:
            model.cancel()

    def close(self) -> None:
        for model in self.models:
            model.close()

    def _added(self, model: Model) -> Model:
        self.models.append(model)
        return model


def send_directly(request: Request, model: Model) -> Reply:
    return model.complete(request)


@dataclass(frozen=True)
class Client:
    """Completes a request on one model of a pool, or on another that the caller names."""

    model: Model
    pool: ModelPool
    send: Send = send_directly
    """A search or a run puts its own accounting here."""

    def __call__(self, request: Request, model: Model | None = None) -> Reply:
        return self.send(request, model or self.model)

    def through(self, send: Send) -> Self:
        return replace(self, send=send)

    def lm(self, **settings: Any) -> "GatewayLM":
        """The model as a DSPy LM, with these request settings."""
        from promptlift.models.dspy_lm import GatewayLM

        return GatewayLM(self.model, **settings)
