"""Calls straight to a hosted service, for the models whose requests need no adapting."""

from typing import Any

from promptlift.models.chat import PATH, without_path
from promptlift.models.endpoint import Endpoint
from promptlift.models.failures import StatusError
from promptlift.models.services import always_reasons


class Direct:
    def __init__(self, name: str, timeout: float, key: str | None, address: str) -> None:
        self._model, self._timeout = name.partition("/")[2], timeout
        self._refuses_temperature = always_reasons(name)
        self._endpoint = Endpoint(without_path(address), key)

    def load(self) -> None:
        """There is nothing to load."""

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        if self._refuses_temperature and fields.get("temperature", 1) != 1:
            raise StatusError(400, "A temperature is unsupported.", {}, sent=False)
        return self._endpoint.call(PATH, {"model": self._model, **fields}, self._timeout)

    def close(self) -> None:
        self._endpoint.close()
