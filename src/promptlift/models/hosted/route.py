"""How a hosted model's calls travel."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

from promptlift.models.call import Request
from promptlift.models.completion import MALFORMED
from promptlift.models.endpoint import Endpoint

Json = dict[str, Any]
THINKING_BUDGETS = {
    **{"minimal": 1024, "low": 2048, "medium": 8192},
    **{"high": 16384, "xhigh": 24576, "max": 32768},
}
"""Tokens for each effort, for the models that take a budget. They are the ones that DSPy sends."""


class Route(ABC):
    def load(self) -> None:  # noqa: B027
        """Do any slow set-up."""

    def token_limit(self, request: Request) -> int | None:
        return request.token_limit

    @abstractmethod
    def post(self, fields: Json) -> Json:
        """Send a chat completion's fields, and return the answer as a chat completion."""

    @abstractmethod
    def close(self) -> None: ...


class Direct(Route):
    """Straight to the service. One with a protocol of its own words the request and the answer."""

    def __init__(self, model: str, endpoint: Endpoint, path: str, timeout: float) -> None:
        self.model = model
        self._endpoint, self._path, self._timeout = endpoint, path, timeout

    def post(self, fields: Json) -> Json:
        answer = self._endpoint.call(self._path, self.body(fields), self._timeout)
        with suppress(*MALFORMED):
            return self.completion(answer)
        return {}

    def body(self, fields: Json) -> Json:
        return {"model": self.model, **fields}

    def completion(self, answer: Json) -> Json:
        return answer

    def close(self) -> None:
        self._endpoint.close()


def merged_turns(turns: list[tuple[str, list[Json]]]) -> list[tuple[str, list[Json]]]:
    """One turn for each run of a role, as the results of parallel tool calls must come."""
    merged: list[tuple[str, list[Json]]] = []
    for role, parts in turns:
        if merged and merged[-1][0] == role:
            merged[-1][1].extend(parts)
        else:
            merged.append((role, parts))
    return merged


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
