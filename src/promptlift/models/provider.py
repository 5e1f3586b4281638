"""What the gateway needs from anything that answers a request."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

from promptlift.models.call import Reply, Request
from promptlift.models.prices import Price

Kind = Literal["embedded", "ollama", "compatible", "hosted", "dspy"]


class Traits(NamedTuple):
    """What is known of a model before any call. In doubt, it takes everything."""

    takes_tools: bool = True
    takes_images: bool = True
    thinks: bool = False
    """Whether it reasons before it answers, unless a request says otherwise."""
    most_image_tokens: int = 8192


class Provider(ABC):
    """Sends one attempt. Caching, caps and retries are the gateway's."""

    kind: Kind
    name: str
    description: str
    identity: str
    concurrency: int
    remote = True
    base_url: str | None = None
    price: Price | None = None
    quirks: frozenset[str] = frozenset()
    traits = Traits()
    limit_covers_reasoning = False
    """Whether the server is known to bill no more output than a request's limit."""

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def token_limit(self, request: Request) -> int | None:
        """The limit on output that the server is given for this request."""
        return request.token_limit

    def refuses(self, schema: dict[str, Any]) -> bool:
        """Whether the server is known not to enforce this schema."""
        return False

    def recall(self, request: Request, reply: Reply) -> None:  # noqa: B027
        """Word later requests as this answered one was, so that a resumed run is the same."""

    def check(self) -> None:  # noqa: B027
        """Raise a ModelError if a call would fail for want of a key."""

    def load(self) -> None:  # noqa: B027
        """Do the slow set-up that only a real call needs. It runs once, before the first."""

    def abandon(self) -> None:  # noqa: B027
        """End the calls in flight, if they cost nothing to repeat."""

    @abstractmethod
    def send(self, request: Request) -> Reply:
        """Return the reply, or raise an AttemptError or a ModelError."""

    @abstractmethod
    def close(self) -> None: ...
