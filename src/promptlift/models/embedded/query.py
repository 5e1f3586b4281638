"""A request in the engine's terms. What the engine cannot honour is refused by name."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from promptlift.models.call import Message, ModelError, Request
from promptlift.models.messages import parts_of, text_of

DEFAULT_MAX_TOKENS = 2048
ELSEWHERE = "or choose a model on Ollama or a hosted one."

Stop = Annotated[str, StringConstraints(min_length=1)]
Limit = Annotated[int, Field(strict=True, ge=1)]


class ResponseFormat(BaseModel):
    type: Literal["json_object"]


class Settings(BaseModel):
    """The `params` of a request."""

    model_config = ConfigDict(extra="forbid")

    stop: list[Stop] | Stop = []
    top_p: float = Field(default=1, gt=0, le=1)
    top_k: int = Field(default=40, ge=1, lt=2**31)  # The default is Ollama's.
    seed: int | None = None
    max_tokens: Limit | None = None
    max_completion_tokens: Limit | None = None
    frequency_penalty: float = Field(default=0, ge=-2, le=2)
    presence_penalty: float = Field(default=0, ge=-2, le=2)
    repetition_penalty: float = Field(default=1, gt=0)
    response_format: ResponseFormat | None = None

    @property
    def stops(self) -> list[str]:
        return [self.stop] if isinstance(self.stop, str) else self.stop


class Query(NamedTuple):
    messages: list[Message]
    """Each has a role and plain text."""
    schema: dict[str, Any] | None
    temperature: float
    max_tokens: int
    sample: int
    settings: Settings

    @classmethod
    def of(cls, request: Request) -> "Query":
        if request.tools or any(map(_uses_tools, request.messages)):
            raise ModelError(f"The embedded model cannot take tools. Leave them out, {ELSEWHERE}")
        settings = _settings(request.params or {})
        schema = request.schema
        if schema is None and settings.response_format:
            schema = {"type": "object"}
        return cls(
            [_plain(message) for message in request.messages],
            schema,
            request.temperature or 0,
            request.token_limit or DEFAULT_MAX_TOKENS,
            request.sample,
            settings,
        )


def _uses_tools(message: Message) -> bool:
    return message["role"] == "tool" or bool(message.get("tool_calls"))


def _plain(message: Message) -> Message:
    if other := [part.get("type") for part in parts_of(message) if part.get("type") != "text"]:
        raise ModelError(
            f"The embedded model reads only text, and a message has a part of type {other[0]}. "
            f"Leave out images and files, {ELSEWHERE}"
        )
    # Chat templates know OpenAI's newer role by its old name.
    role = "system" if message["role"] == "developer" else message["role"]
    return {"role": role, "content": text_of(message)}


def _settings(params: dict[str, Any]) -> Settings:
    given = {name: value for name, value in params.items() if value is not None}
    if unknown := [name for name in given if name not in Settings.model_fields]:
        raise ModelError(
            f"The embedded model has no setting {', '.join(unknown)}. "
            f"It takes {', '.join(Settings.model_fields)}. Leave out the rest, {ELSEWHERE}"
        )
    try:
        return Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise ModelError(
            f"The embedded model cannot take {name}={given[name]!r:.80}. {fault['msg']}."
        ) from error
