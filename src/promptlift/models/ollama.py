"""Ollama, through its native API: the only one that can forbid cutting a prompt."""

import os
import re
from functools import cached_property
from typing import Any

from promptlift.models.call import Finish, ModelError, Reply, Request
from promptlift.models.endpoint import Endpoint
from promptlift.models.failures import AttemptError, StatusError
from promptlift.models.messages import calls_of, estimate_tokens, text_of, tokens_in
from promptlift.models.ollama_request import ollama_fields
from promptlift.models.provider import Provider, Traits
from promptlift.models.spec import ModelSpec

DEFAULT_CONTEXT = 8192
TIMEOUT_SECONDS = 600  # It covers loading the model, and the wait in Ollama's queue.
LISTING_SECONDS = 3
USUAL_WINDOWS = [2**power for power in range(11, 19)]
USUAL_CUTS = {*USUAL_WINDOWS, *(window // 2 + 2 for window in USUAL_WINDOWS[1:])}
CUT_PROMPT = "Ollama seems to have cut this prompt to fit its window. Give it a larger context."
LOOPED = "Ollama stopped it for repeating one token."


class Ollama(Provider):
    kind = "ollama"
    concurrency = 4
    limit_covers_reasoning = True

    def __init__(self, tag: str, spec: ModelSpec) -> None:
        self._endpoint = Endpoint(address())
        self._timeout = spec.timeout or TIMEOUT_SECONDS
        self._context = spec.context or DEFAULT_CONTEXT
        self._tag = tag
        model = _find(tag, self._endpoint)
        self.name = f"ollama/{tag}"
        self.base_url = self._endpoint.url
        self.remote = not self._endpoint.loopback or "remote_host" in model
        self._in_cloud = "remote_host" in model
        self._capabilities = model.get("capabilities")
        self.description = f"{self.name} on Ollama at {self.base_url}"
        self.identity = (
            f"{model['name']}@{model.get('digest')} at {self.base_url}, window {self._context}"
        )

    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        listed = self._capabilities or self._shown_capabilities()
        if not listed:
            return Traits()
        # Thinking is turned off, which gpt-oss alone ignores.
        thinks = "thinking" in listed and "gpt-oss" in self._tag
        return Traits("tools" in listed, "vision" in listed, thinks)

    def _shown_capabilities(self) -> list[str] | None:
        """Older releases leave them out of the list of models."""
        try:
            shown = self._endpoint.call("/api/show", {"model": self._tag}, LISTING_SECONDS)
        except (AttemptError, StatusError):
            return None
        return shown.get("capabilities")

    @property
    def settings(self) -> dict[str, Any]:
        return {"num_ctx": self._context, "think": False, "truncate": False, "shift": False}

    def refuses(self, schema: dict[str, Any]) -> bool:
        return self._in_cloud  # Its cloud takes a schema, and ignores it.

    def send(self, request: Request) -> Reply:
        unconstrained = request.schema is not None and self.refuses(request.schema)
        return self._reply(request)._replace(unconstrained=unconstrained)

    def _reply(self, request: Request) -> Reply:
        body = {"model": self._tag, **ollama_fields(request, self.settings)}
        try:
            answer = self._endpoint.call("/api/chat", body, self._timeout)
        except StatusError as error:
            if "token repeat limit" in error.text:
                return Reply("", "length", LOOPED, estimate_tokens(request.messages))
            if error.blames_prompt:
                return Reply("", "rejected", f"{error.text} (num_ctx is {self._context})")
            error.check_params(self.name, request.params)
            return error.as_rejection(
                f"Ollama at {self.base_url}",
                key_fix="Run `ollama signin`, or check OLLAMA_HOST.",
                name_fix=f"Run `ollama pull {self._tag}`.",
            )
        message, reason = answer.get("message"), answer.get("done_reason")
        if isinstance(message, dict) and message.get("content") and not answer.get("done"):
            # Older releases end a loop this way. A retry would loop again, so it is the reply.
            return Reply(message["content"], "length", LOOPED, estimate_tokens(request.messages))
        if not isinstance(message, dict) or not answer.get("done") or reason in ("load", "unload"):
            raise AttemptError(f"Ollama at {self.base_url} answered with no completion.")
        input_tokens = answer.get("prompt_eval_count") or estimate_tokens(request.messages)
        output_tokens = answer.get("eval_count") or 0
        # Releases before 0.12.6 ignore `truncate`.
        if looks_cut(request, input_tokens, self._context):
            return Reply("", "rejected", CUT_PROMPT, input_tokens, output_tokens)
        finish: Finish = "length" if reason == "length" else "stop"
        reply = Reply(text_of(message), finish, "", input_tokens, output_tokens)
        thought = min(output_tokens, tokens_in(message.get("thinking") or ""))
        return reply._replace(tool_calls=calls_of(message), reasoning_tokens=thought)

    def close(self) -> None:
        self._endpoint.close()


def looks_cut(request: Request, tokens_read: int, window: int | None = None) -> bool:
    """Whether Ollama cut this prompt: to fill the window or, in newer releases, half of it."""
    if tokens_read in ((window,) if window else USUAL_CUTS):
        return True
    window = window or USUAL_WINDOWS[0]
    if sum(map(len, map(text_of, request.messages))) < window:
        return False
    # A run of spaces or dashes is few tokens, however long it is.
    words = [{"content": re.sub(r"(\W)\1+", r"\1", text_of(each))} for each in request.messages]
    expected = estimate_tokens(words)
    return expected > window and tokens_read < 0.55 * expected


def address() -> str:
    """Where Ollama listens, reading OLLAMA_HOST as Ollama itself does."""
    setting = os.environ.get("OLLAMA_HOST") or os.environ.get("OLLAMA_API_BASE") or ""
    scheme, _, rest = setting.strip("\"' ").rpartition("://")
    host, slash, path = rest.partition("/")
    if host.count(":") > 1 and "[" not in host and "@" not in host:
        host = f"[{host}]"
    if not scheme and not re.search(r":\d+$", host):
        host += ":11434"
    host = re.sub(r"^(0\.0\.0\.0|\[::\]|)(?=:\d+$|$)", "127.0.0.1", host)
    return f"{scheme or 'http'}://{host}{slash}{path}"


def running_chat_models() -> list[str]:
    """The chat models that a running Ollama holds itself, the newest first."""
    endpoint = Endpoint(address())
    try:
        models = _installed(endpoint)
    except ModelError:
        return []
    finally:
        endpoint.close()
    return [m["name"] for m in models if _chats(m) and "remote_host" not in m]


def _chats(model: dict[str, Any]) -> bool:
    if "capabilities" in model:
        return "completion" in model["capabilities"]
    return not re.search("embed|bert", f"{model['name']} {model.get('details')}", re.IGNORECASE)


def _installed(endpoint: Endpoint) -> list[dict[str, Any]]:
    try:
        return endpoint.call("/api/tags", None, LISTING_SECONDS).get("models") or []
    except (AttemptError, StatusError):
        raise ModelError(
            f"No Ollama answers at {endpoint.url}. Run `ollama serve`, or set OLLAMA_HOST."
        ) from None


def _find(tag: str, endpoint: Endpoint) -> dict[str, Any]:
    models = _installed(endpoint)
    for model in models:
        if model["name"].lower() in (tag.lower(), f"{tag.lower()}:latest"):
            return model
    installed = ", ".join(model["name"] for model in models) or "none"
    raise ModelError(
        f"Ollama at {endpoint.url} has no model {tag!r} (it has: {installed}). "
        f"Run `ollama pull {tag}`."
    )
