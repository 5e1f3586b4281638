"""Which model to call, and how."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_serializer

from promptlift.models.endpoint import without_credentials

MAX_CONCURRENCY = 1024


class ModelSpec(BaseModel):
    """A user's choice of model, as plain data. Its JSON holds no key."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: str | None = None
    base_urls: list[str] = Field(default=[], repr=False)
    price: str | None = None
    """`IN,OUT` in dollars per million tokens. One number means both."""
    concurrency: int | None = Field(default=None, ge=1, le=MAX_CONCURRENCY)
    cache: bool = True
    context: int | None = Field(default=None, ge=1)
    """Ollama's `num_ctx`. It is fixed for a run, as a change reloads the model."""
    timeout: float | None = Field(default=None, gt=0, le=86_400)
    """Seconds to wait for one reply."""
    send_key: bool = True
    """False for an address that is not trusted with PROMPTLIFT_API_KEY."""
    private: bool = False
    """Withholds the server's own words from errors and replies' details: they may quote a row."""
    trace: Literal["langfuse", "phoenix"] | None = None

    @field_serializer("base_urls", when_used="json")
    def _hide_credentials(self, urls: list[str]) -> list[str]:
        return [without_credentials(url) for url in urls]
