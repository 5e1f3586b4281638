"""How a task grades the reply to one row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from promptlift.data.example import Example, as_label, as_text, sample, sorted_json
from promptlift.data.schemas import conform, schema_labels
from promptlift.data.task import Task
from promptlift.grading import Assessment, Grader, find_grader
from promptlift.grading.graders.answers import label_of
from promptlift.grading.graders.calls import as_calls
from promptlift.grading.scoring import NO_ROW, assess, grader_values, ranked
from promptlift.grading.user import Row, UserGrader
from promptlift.grading.values import as_list, is_structured
from promptlift.text import fold

CONSTANT_SAMPLE = 500
EXACT = {"exact_match", "ordered_match"}


class ConstantScore(NamedTuple):
    value: float
    answer: str | None
    """The reply that scores it; None where the dataset is private."""


class RowGraders(NamedTuple):
    leaders: list[Grader]
    """Those that may give the row its quality: the metric, or all of the best kind."""
    others: list[Grader]
    gates: list[Grader]
    are_built_in: bool
    run_code: bool


@dataclass
class Scorer:
    """A task with the graders that it names."""

    task: Task
    own_graders: Mapping[str, Grader] = field(default_factory=dict)
    private: bool = False

    def __post_init__(self) -> None:
        self._by_names: dict[tuple[str, ...], RowGraders] = {}

    def grader(self, name: str) -> Grader:
        return find_grader(name, self.own_graders)

    def names_for(self, example: Example) -> list[str]:
        if not example.graders:
            return self.task.graders
        return list(dict.fromkeys(example.graders + self.task.graders))

    def graders_for(self, example: Example) -> RowGraders:
        if (names := tuple(example.graders)) not in self._by_names:
            graders = ranked(map(self.grader, self.names_for(example)))
            gates = list(map(self.grader, self.task.gates))
            if metric := self.task.metric_grader:
                leaders = [self.grader(metric)]
            else:
                leaders = [each for each in graders if each.kind == graders[0].kind]
            others = [each for each in graders if each.name not in {g.name for g in leaders}]
            built_in = all(each.built_in for each in leaders + others + gates)
            run_code = any(each.runs_code for each in graders)
            self._by_names[names] = RowGraders(leaders, others, gates, built_in, run_code)
        return self._by_names[names]

    def headline_of(self, example: Example) -> Grader | None:
        """The grader that gives the row its quality. None if none applies to it."""
        for grader in self.graders_for(example).leaders:
            if grader.surely_takes(example.expected):
                return grader
            if grader.applies(self._values(example, "", {"tool_calls": [], "samples": ["", ""]})):
                return grader
        return None

    def schema_for(self, example: Example) -> dict[str, Any] | None:
        return example.response_schema or self.task.answer_schema

    def options_for(self, example: Example) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if schema := self.schema_for(example):
            options["schema"] = schema
        if labels := schema_labels(example.response_schema) or self.task.labels:
            options["labels"] = labels
        return options | self.task.grader_options | example.grader_options

    def assess(self, example: Example, output: str, **trace: Any) -> Assessment:
        leaders, others, gates, *_ = self.graders_for(example)
        return assess(self._values(example, output, trace), leaders, others, gates)

    def quality(self, example: Example, reply: str) -> float | None:
        """A reply's quality by the built-in graders alone. None if that is not all of it."""
        leaders, _, gates, *_ = self.graders_for(example)
        if not all(each.built_in for each in leaders + gates):
            return None
        return assess(self._values(example, reply, {}), leaders, (), gates).quality

    def check_own_graders(self, examples: list[Example], names: Iterable[str]) -> None:
        """Refuse a user's function that fits no row, without running it."""
        for name in names:
            if isinstance(grader := self.grader(name), UserGrader):
                grader.check(lambda: (self._values(row, "", {}) for row in examples))

    def ideal_reply(self, example: Example) -> str | None:
        """The gold, written as a perfect reply under the row's schema."""
        gold = example.expected
        if gold is None:
            return None
        if self.runs_code(example) and "```" not in as_text(gold):
            return f"```python\n{gold}\n```"
        headline = self.headline_of(example)
        expects = headline.expects if headline else None
        if expects == "calls":
            return as_text(as_calls(gold))
        if expects == "phrase" and isinstance(gold, list):
            gold = gold[0]
        elif expects == "labels":
            gold = [self._spellings.get(as_label(each), each) for each in as_list(gold)]
        elif self._spellings and not is_structured(gold):
            gold = self._spellings.get(as_label(gold), gold)
        return as_text(conform(gold, self.schema_for(example)))

    def runs_code(self, example: Example) -> bool:
        return self.graders_for(example).run_code

    def label_of(self, example: Example) -> str | None:
        if example.expected is None:
            return None
        return label_of(example.expected, self.options_for(example).get("labels"))

    def labels_of(self, example: Example) -> list[str]:
        """A key for each of the labels that the row's gold gives."""
        if isinstance(example.expected, list):
            return list(map(as_label, example.expected))
        return [] if example.expected is None else [self.gold_key(example)]

    def gold_key(self, example: Example) -> str:
        """Equal for rows whose gold is the same answer."""
        gold = example.expected
        if self.task.labels and isinstance(gold, dict) and len(gold) == 1:
            [gold] = gold.values()
        if is_structured(gold):
            return sorted_json(gold).casefold()
        text = str(gold) if type(gold) is int else as_text(gold)
        return as_label(text) if self.task.labels else fold(text)

    def constant_score(self, commonest: list[Example], rows: list[Example]) -> ConstantScore | None:
        """What the rows score if each gets the answer of `commonest`, the rows with one gold."""
        first = commonest[0]
        headline, reply = self.headline_of(first), self.ideal_reply(first) or ""
        if not headline or headline.runs_code or self.quality(first, reply) is None:
            return None
        if headline.reads_label:
            right = {row.id for row in commonest}
            value = sum(row.id in right for row in rows) / len(rows)
        else:
            rows = sample(rows, CONSTANT_SAMPLE)
            value = sum(self.quality(row, reply) or 0 for row in rows) / len(rows)
        return ConstantScore(value, None if self.private else as_text(first.expected))

    @cached_property
    def _spellings(self) -> dict[str, Any]:
        return {as_label(label): label for label in self.task.labels or ()}

    def _values(self, example: Example, output: str, trace: dict[str, Any]) -> dict[str, Any]:
        row = NO_ROW
        if self.own_graders or not self.graders_for(example).are_built_in:
            place = f"the row at line {example.line}" if example.line else f"the row {example.id}"
            row = Row(place, example.columns, example.inputs, self.task.gold_columns, self.private)
        gold = example.expected
        if (
            is_structured(gold)
            and "null" in (output or "")
            and not EXACT.isdisjoint(self.names_for(example))
        ):
            # A schema makes the model write null for a key that the gold leaves out.
            gold = conform(gold, self.schema_for(example))
        return grader_values(output, gold, example.input, self.options_for(example) | trace, row)
