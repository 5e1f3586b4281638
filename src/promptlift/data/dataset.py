"""A task, and the dataset that poses it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from promptlift import grading
from promptlift.data import checks, headlines
from promptlift.data.example import (
    Example,
    as_label,
    as_text,
    digest,
    folded_text,
    sample,
    sorted_json,
)
from promptlift.data.schemas import conform, schema_labels

if TYPE_CHECKING:
    from promptlift.data.source import Source

DISAGREEMENT = 0.2
"""The share of rows on which two rival prompts are assumed to score differently."""
FEWEST_CHANGED_GROUPS = 6
"""A two-sided sign-flip test cannot reach 5% with fewer."""
CONSTANT_SAMPLE = 500


class Task(BaseModel):
    """What to do with an input, and how a reply is graded."""

    model_config = ConfigDict(extra="forbid")

    instruction: str
    paraphrases: list[str] = []
    answer_schema: dict[str, Any] | None = None
    labels: list[Any] | None = None
    graders: list[str] = []
    gates: list[str] = []
    grader_options: dict[str, Any] = {}
    tools: list[str] = []
    max_tokens: int | None = None
    technique: str | None = None
    """What `benchmark` and `optimize` run when they are given no technique or prompt."""


class About(BaseModel):
    """Where a dataset comes from, and what it cannot show."""

    model_config = ConfigDict(extra="forbid")

    description: str = ""
    licence: str | None = None
    paper: str | None = None
    limits: list[str] = []
    public: bool = False
    canary: str | None = None


class ConstantScore(NamedTuple):
    value: float
    answer: str | None
    """The reply that scores it; None where the dataset is private."""


@dataclass
class Dataset:
    name: str
    task: Task
    examples: list[Example]
    """Every row, in the file's order."""
    source: "Source" = field(default=None, repr=False)  # type: ignore[assignment]
    about: About = field(default_factory=About)
    private: bool = False
    inferred: list[str] = field(default_factory=list)
    """One line for each thing that was inferred rather than given."""
    schema_is_inferred: bool = False

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def scored(self) -> list[Example]:
        """The rows that can be scored, in an order that does not depend on the file's."""
        return sorted(filter(self._can_score, self.examples), key=lambda row: digest(row.id))

    @cached_property
    def train(self) -> list[Example]:
        return [example for example in self.scored if not example.held_out]

    @cached_property
    def held_out(self) -> list[Example]:
        return [example for example in self.scored if example.held_out]

    @cached_property
    def content_hash(self) -> str:
        rows = sorted(digest(example.content()) for example in self.examples)
        code = [grading.GRADERS[name].code for name in sorted(self.graders_in_use)]
        return digest(
            sorted_json(self.task.model_dump(exclude_defaults=True)) + "".join(rows + code)
        )

    @cached_property
    def headline(self) -> str | None:
        """The grader whose mean is the quality: the commonest, where rows differ."""
        names = Counter(tuple(self.graders_for(example)) for example in self.scored)
        return grading.headline(names.most_common(1)[0][0]) if names else None

    @cached_property
    def problems(self) -> list[checks.Problem]:
        return checks.find_problems(self)

    @property
    def graders_in_use(self) -> set[str]:
        return set(self.task.graders + self.task.gates).union(*(row.graders for row in self))

    def graders_for(self, example: Example) -> list[str]:
        if not example.graders:
            return self.task.graders
        return list(dict.fromkeys(example.graders + self.task.graders))

    def headline_of(self, example: Example) -> str:
        return headlines.leaders(tuple(self.graders_for(example)))[0]

    def runs_code(self, example: Example) -> bool:
        return not headlines.RUNS_CODE.isdisjoint(self.graders_for(example))

    def schema_for(self, example: Example) -> dict[str, Any] | None:
        return example.response_schema or self.task.answer_schema

    def options_for(self, example: Example) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if schema := self.schema_for(example):
            options["schema"] = schema
        if labels := schema_labels(example.response_schema) or self.task.labels:
            options["labels"] = labels
        return options | self.task.grader_options | example.grader_options

    def ideal_reply(self, example: Example) -> str | None:
        """The gold, written as a perfect reply under the row's schema."""
        gold = example.expected
        if gold is None:
            return None
        if self.runs_code(example) and "```" not in as_text(gold):
            return f"```python\n{gold}\n```"
        if self._spellings and not isinstance(gold, dict | list):
            gold = self._spellings.get(as_label(gold), gold)
        return as_text(conform(gold, self.schema_for(example)))

    def assess(self, example: Example, output: str, **trace: Any) -> grading.Assessment:
        """Grade a reply with the graders, gates and options of the task and the row."""
        return self.assess_by(self.graders_for(example), example, output, **trace)

    @cached_property
    def case_of(self) -> Callable[[Example], str] | None:
        """A key that is equal for rows which grade a reply alike. None if a grade may vary."""
        graders = [grading.GRADERS[name] for name in self.graders_in_use]
        if not all(grader.built_in for grader in graders):
            return None
        has_own_rules = any(r.graders or r.grader_options or r.response_schema for r in self)
        only_gold_matters = not (has_own_rules or any(each.takes("input") for each in graders))
        return _gold_as_text if only_gold_matters else attrgetter("id")

    def quality(self, example: Example, reply: str) -> float | None:
        """A reply's quality, without the graders that only stand beside the headline."""
        return self.assess_by([self.headline_of(example)], example, reply).quality

    def assess_by(
        self, graders: list[str], example: Example, output: str, **trace: Any
    ) -> grading.Assessment:
        gold = example.expected
        if "exact_match" in graders and isinstance(gold, dict | list) and "null" in (output or ""):
            # A schema makes the model write null for a key that the gold leaves out.
            gold = conform(gold, self.schema_for(example))
        return grading.assess(
            output,
            gold,
            example.input,
            graders=graders,
            gates=self.task.gates,
            options=self.options_for(example) | trace,
        )

    @cached_property
    def constant_score(self) -> ConstantScore | None:
        return self.constant_score_on(self.scored)

    def constant_score_on(self, rows: list[Example]) -> ConstantScore | None:
        """What always giving the commonest gold scores; None without gold, or for code."""
        if not self.golds or self.headline in headlines.RUNS_CODE:
            return None
        commonest = max(self.golds, key=len)
        reply = self.ideal_reply(commonest[0]) or ""
        if self.headline == "label_accuracy":
            right = {row.id for row in commonest}
            value = sum(row.id in right for row in rows) / len(rows)
        else:
            rows = sample(rows, CONSTANT_SAMPLE)
            value = sum(self.quality(row, reply) or 0 for row in rows) / len(rows)
        return ConstantScore(value, None if self.private else as_text(commonest[0].expected))

    def gold_key(self, example: Example) -> str:
        """Equal for rows whose gold is the same answer."""
        gold = example.expected
        if isinstance(gold, dict | list):
            return sorted_json(gold).casefold()
        return as_label(gold) if self.task.labels else folded_text(gold)

    @cached_property
    def golds(self) -> list[list[Example]]:
        """The scored rows that have gold, one list for each distinct answer."""
        rows: dict[str, list[Example]] = {}
        for example in self.scored:
            if example.expected is not None:
                rows.setdefault(self.gold_key(example), []).append(example)
        return list(rows.values())

    @cached_property
    def detectable_gain(self) -> float:
        """About the smallest gain that the held-out rows would call better; 1.0 if none."""
        sizes = Counter(example.group for example in self.held_out).values()
        if not sizes:
            return 1.0
        independent_rows = sum(sizes) ** 2 / sum(size**2 for size in sizes)
        half_width = 1.96 * math.sqrt(DISAGREEMENT / independent_rows)
        return min(1.0, max(half_width, FEWEST_CHANGED_GROUPS / independent_rows))

    def summary(self) -> dict[str, Any]:
        """What `datasets show` prints. Unlike `problems`, it also runs gold that is code."""
        constant = self.constant_score
        return {
            "name": self.name,
            "rows": len(self),
            "train": len(self.train),
            "held_out": len(self.held_out),
            "groups": len({example.group for example in self.scored}),
            "held_out_groups": len({example.group for example in self.held_out}),
            "headline": self.headline,
            "labels": self.task.labels,
            "graders": self.task.graders,
            "gates": self.task.gates,
            "instruction": self.task.instruction,
            "schema": self.task.answer_schema,
            "problems": [asdict(each) for each in self.problems + checks.run_gold_code(self)],
            "inferred": self.inferred,
            "constant_score": constant._asdict() if constant else None,
            "detectable_gain": self.detectable_gain,
            "content_hash": self.content_hash,
            "private": self.private,
            "about": self.about.model_dump(),
        }

    @cached_property
    def _spellings(self) -> dict[str, Any]:
        return {as_label(label): label for label in self.task.labels or ()}

    def _can_score(self, example: Example) -> bool:
        graders = self.graders_for(example)
        if not graders or not (example.input.strip() or any(example.variables.values())):
            return False
        leaders = headlines.leaders(tuple(graders))
        if headlines.surely_applies(leaders[0], example.expected):
            return True
        # Only the row decides whether a grader applies, so any reply and trace will tell.
        trace = {"tool_calls": [], "samples": ["", ""]}
        return self.assess_by(leaders, example, "", **trace).quality is not None


def _gold_as_text(example: Example) -> str:
    return repr(example.expected)
