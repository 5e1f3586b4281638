"""What goes to a model, what comes back, and how a call can fail."""

from typing import Any, Literal, NamedTuple

from promptlift.errors import PromptliftError

Message = dict[str, Any]
"""In OpenAI's form: its content is text or a list of parts, and it may hold tool calls."""
ToolCall = dict[str, Any]
"""It has an `id`, a `name` and `arguments`: an object, or the text if that is no JSON object."""
Finish = Literal["stop", "length", "refused", "rejected"]
FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "repetition": "length",
    "content_filter": "refused",
    "sensitive": "refused",
    "refusal": "refused",
}
"""What a chat completion's `finish_reason` means, where it is not `stop`."""
SCHEMAS_OFF = "response_format"
"""Marks a reply cached by the first release, which sent no schema once one was refused."""
BROKEN_OFF = ("error", "ERROR", "abort", "network_error", "insufficient_system_resource")
"""The reasons by which a server says that it failed in mid-reply."""
THINKING_TOKENS = 16_000
"""Room for a model's reasoning, which counts against the limit of its reply."""


class Request(NamedTuple):
    messages: list[Message]
    schema: dict[str, Any] | None = None
    temperature: float | None = 0.0
    max_tokens: int | None = 512
    """With None, here or as the temperature, the server uses its own default."""
    sample: int = 0
    """Keeps the repeats and votes of one prompt apart, in the cache and in the sampler's seed."""
    tools: list[dict[str, Any]] | None = None
    """Definitions in OpenAI's form."""
    params: dict[str, Any] | None = None
    """Any other settings, by their names in OpenAI's chat completions."""
    native: Any = None
    """DSPy's own form of this request, for a provider that sends that. It is not in the key."""

    @property
    def token_limit(self) -> int | None:
        """The limit that the server is given, which a param may set."""
        params = self.params or {}
        return params.get("max_completion_tokens") or params.get("max_tokens") or self.max_tokens


class Reply(NamedTuple):
    text: str
    finish: Finish = "stop"
    """`rejected` is a server's final no to this one prompt: too long, or filtered."""
    detail: str = ""
    """The server's words, when it refused or rejected."""
    input_tokens: int = 0
    """All of them, with those that the provider read from its cache or wrote to it."""
    output_tokens: int = 0
    """All that are billed, with the reasoning."""
    seconds: float = 0.0
    """How long the call took when it was sent, also for a reply from the cache."""
    unconstrained: bool = False
    """A schema was asked for, and the server cannot enforce one."""
    quirks: tuple[str, ...] = ()
    """How the request was adapted to the server, so that a resumed run adapts alike."""
    tool_calls: tuple[ToolCall, ...] = ()
    model: str = ""
    """The model that the server says has answered, if it says."""
    reasoning_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    broke_schema: bool = False
    """It is finished and does not fit its schema, which shows that the server enforces none."""
    native: dict[str, Any] | None = None
    """DSPy's own form of this reply, as JSON."""


class ModelError(PromptliftError):
    """No call can succeed until the user acts: a bad key, an unknown model, no credit."""


class NoReplyError(Exception):
    """A call got no reply after its retries. That is not the prompt's fault."""


class CapReachedError(Exception):
    """One more call would pass the run's cap on calls or cost."""
