"""What the layouts work on."""

from dataclasses import dataclass, field
from typing import Any

from promptlift.data.columns import Columns
from promptlift.data.example import Example
from promptlift.data.names import column_key
from promptlift.data.read_options import ReadOptions
from promptlift.data.table import Table


@dataclass
class Hints:
    """What a layout implies about the task. Anything that the user gives comes first."""

    gold_columns: list[str] = field(default_factory=list)
    graders: list[str] = field(default_factory=list)
    labels: list[Any] | None = None
    instruction: str | None = None


@dataclass
class Draft:
    """Examples whose inputs and gold are still as the table gave them."""

    table: Table
    columns: Columns
    options: ReadOptions
    examples: list[Example]
    hints: Hints
    notes: list[str] = field(default_factory=list)

    @property
    def with_gold(self) -> list[Example]:
        return [example for example in self.examples if example.expected is not None]

    @property
    def gold_name(self) -> str:
        """The name of the one gold column, without any path to it."""
        expected = self.columns.expected
        return column_key(expected[0].split(".")[-1]) if len(expected) == 1 else ""

    @property
    def is_as_written(self) -> bool:
        """Whether the rows are in promptlift's own format, where the gold is typed JSON."""
        return self.table.is_json and self.columns.expected == ["expected"]

    @property
    def is_graded_already(self) -> bool:
        """Whether something other than the form of the gold says how it is graded."""
        options = self.options
        given = options.graders or options.has_schema or not options.needs_gold
        return bool(given or self.hints.graders or "graders" in self.columns.fields)

    def gold_cells(self) -> list[list[tuple[Example, Any]]]:
        """For each gold column, its filled cells with their examples."""
        if len(self.columns.expected) == 1:
            return [[(example, example.expected) for example in self.with_gold]]
        return [
            [(row, row.expected[name]) for row in self.with_gold if row.expected[name] is not None]
            for name in self.columns.expected
        ]

    def set_gold(self, example: Example, column: str, value: Any) -> None:
        if len(self.columns.expected) == 1:
            example.expected = value
        else:
            example.expected[column] = value
