"""What a user may say about how their rows are to be read."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator


class Layout(BaseModel):
    """What a user says of where a row's parts are."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    input: list[str] = []
    expected: list[str] = []
    group: str | None = None
    sheet: str | None = None
    header_row: int | None = Field(default=None, ge=0)
    """The line of a table's header, or 0 if it has none."""
    parameters: dict[str, bool] | None = None
    """For a user's program: the name of each parameter, and whether it is required."""
    may_lack_gold: bool = False
    """Whether a missing gold is no error, as a model's replies can stand in for it."""


class ReadOptions(Layout):
    needs_gold: bool = True
    """False under a user's metric or a judge, where a missing or unclear gold is no error."""
    graders: list[str] = []
    """The names that the user gave. With the next two, they settle what a list in the gold is."""
    labels: list[str] = []
    has_schema: bool = False
    private: bool = False
    """Whether messages must quote nothing that may be part of a row."""

    @field_validator("input", "expected", "graders", "labels", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []
