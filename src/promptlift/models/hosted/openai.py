"""Where OpenAI's chat completions go: to OpenAI, to Azure, or to a service that copies them."""

import os
from urllib.parse import urlencode

from promptlift.models.chat import PATH, without_path
from promptlift.models.endpoint import Endpoint, read_key
from promptlift.models.hosted.route import Direct

AZURE_VERSION = "2025-02-01-preview"
UNDATED_VERSIONS = ("v1", "latest", "preview")


def chat_route(name: str, key: str | None, address: str, timeout: float) -> Direct:
    provider, _, model = name.partition("/")
    headers = _payer() if provider == "openai" else {}
    return Direct(model, Endpoint(without_path(address), key, headers=headers), PATH, timeout)


def azure_route(deployment: str, key: str, address: str, timeout: float) -> Direct:
    base, _, query = without_path(address).partition("?")
    base, version = base.rstrip("/"), os.environ.get("AZURE_API_VERSION") or AZURE_VERSION
    resource = base.removesuffix("/v1").removesuffix("/openai")
    if base.endswith("/openai/v1") or version in UNDATED_VERSIONS:
        url = f"{resource}/openai/v1?{query}"
    else:
        path = "" if "/openai/deployments/" in base else f"/openai/deployments/{deployment}"
        if "api-version=" not in query:
            query = f"{query}&{urlencode({'api-version': version})}".lstrip("&")
        url = f"{resource}{path}?{query}"
    return Direct(deployment, Endpoint(url, key, key_header="api-key"), PATH, timeout)


def _payer() -> dict[str, str]:
    headers = {
        "OpenAI-Organization": read_key("OPENAI_ORGANIZATION") or read_key("OPENAI_ORG_ID"),
        "OpenAI-Project": read_key("OPENAI_PROJECT_ID"),
    }
    return {name: value for name, value in headers.items() if value}
