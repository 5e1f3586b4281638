"""Any server that speaks OpenAI's chat completions, at an address that the user gives."""

from hashlib import sha256
from typing import Any

from promptlift.models.chat import PATH, TIMEOUT_SECONDS, ChatProvider, without_path
from promptlift.models.endpoint import Endpoint, read_key
from promptlift.models.spec import ModelSpec

KEY_VARIABLE = "PROMPTLIFT_API_KEY"


class Compatible(ChatProvider):
    kind = "compatible"
    name_fix = "Check --model, and that --base-url is what comes before /chat/completions (…/v1)."

    def __init__(self, name: str, spec: ModelSpec) -> None:
        super().__init__()
        key = read_key(KEY_VARIABLE) if spec.send_key else None
        urls = map(without_path, spec.base_urls)
        self.endpoints = [Endpoint(url, key) for url in dict.fromkeys(urls)]
        self.timeout = spec.timeout or TIMEOUT_SECONDS
        self.name = name
        self.base_url = self.endpoints[0].url
        self.server = ", ".join(endpoint.url for endpoint in self.endpoints)
        self.description = f"{name} at {self.server}"
        self.identity = f"{name} at {' '.join(sorted(map(_address, self.endpoints)))}"
        self.concurrency = 16 * len(self.endpoints)
        self.key_fix = (
            f"Set {KEY_VARIABLE} to this server's key: no other key is sent to a --base-url."
            if spec.send_key
            else f"No key is sent to this address. Give it as --base-url, with {KEY_VARIABLE} set."
        )

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        return self.post_to(self.endpoints[0], fields)

    def post_to(self, endpoint: Endpoint, fields: dict[str, Any]) -> dict[str, Any]:
        return endpoint.call(PATH, {"model": self.name, **fields}, self.timeout)

    def close(self) -> None:
        for endpoint in self.endpoints:
            endpoint.close()


def _address(endpoint: Endpoint) -> str:
    # A query may choose the deployment, and may also hold a key.
    digest = sha256(endpoint.query.encode()).hexdigest()[:8]
    return f"{endpoint.url}?{digest}" if endpoint.query else endpoint.url
