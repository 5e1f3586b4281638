"""A task with the rows that pose it, and their fixed split."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

from pydantic import BaseModel

from promptlift.data.checks import Checks, Problem
from promptlift.data.example import Example, digest, sorted_json
from promptlift.data.scorer import ConstantScore, Scorer
from promptlift.data.task import About, Task
from promptlift.grading import Assessment, Grader
from promptlift.grading.base import Expects
from promptlift.grouping import grouped


@dataclass
class Dataset:
    name: str
    task: Task
    examples: list[Example]
    """Every row, in the file's order."""
    own_graders: Mapping[str, Grader] = field(default_factory=dict, repr=False)
    """The user's graders that the task or a row names."""
    source: BaseModel | None = field(default=None, repr=False)
    """The `Source` that loaded it."""
    gold_columns: list[str] = field(default_factory=list)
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
    def scorer(self) -> Scorer:
        return Scorer(self.task, self.own_graders, self.private)

    @cached_property
    def scored(self) -> list[Example]:
        """The rows that can be scored, in an order that does not depend on the file's."""
        rows = (row for row in self.examples if row.id in self._headlines)
        return sorted(rows, key=lambda row: digest(row.id))

    @cached_property
    def train(self) -> list[Example]:
        return [example for example in self.scored if not example.held_out]

    @cached_property
    def held_out(self) -> list[Example]:
        return [example for example in self.scored if example.held_out]

    @cached_property
    def golds(self) -> list[list[Example]]:
        """The scored rows that have gold, one list for each distinct answer."""
        rows = (row for row in self.scored if row.expected is not None)
        return list(grouped((self.scorer.gold_key(row), row) for row in rows).values())

    @cached_property
    def content_hash(self) -> str:
        rows = sorted(digest(example.content()) for example in self.examples)
        code = [self.grader(name).code for name in sorted(self.graders_in_use)]
        return digest(
            sorted_json(self.task.model_dump(exclude_defaults=True)) + "".join(rows + code)
        )

    @cached_property
    def grading_hash(self) -> str:
        """Equal for two datasets that give the same reply to the same row the same score."""
        rules = self.task.model_dump(include={"graders", "gates", "grader_options", "metric"})
        graders = map(self.grader, sorted(self.graders_in_use))
        versions = [(each.name, each.version, each.code + each.imported_code) for each in graders]
        return digest(sorted_json([rules, versions]))

    @cached_property
    def headline(self) -> str | None:
        """The grader that gives the rows their quality: the commonest, where rows differ."""
        names = Counter(self._headlines[row.id] for row in self.scored)
        return names.most_common(1)[0][0] if names else None

    @property
    def expects(self) -> Expects:
        """The sort of answer that the headline grades."""
        return self.grader(self.headline).expects if self.headline else "anything"

    @property
    def graders_in_use(self) -> set[str]:
        return set(self.task.graders + self.task.gates).union(
            *filter(None, (row.graders for row in self))
        )

    @cached_property
    def checks(self) -> Checks:
        return Checks(self.examples, self.scored, self.golds, self.scorer, self.schema_is_inferred)

    @cached_property
    def problems(self) -> list[Problem]:
        return self.checks.problems()

    def grader(self, name: str) -> Grader:
        return self.scorer.grader(name)

    def graders_for(self, example: Example) -> list[str]:
        return self.scorer.names_for(example)

    def schema_for(self, example: Example) -> dict[str, Any] | None:
        return self.scorer.schema_for(example)

    def ideal_reply(self, example: Example) -> str | None:
        return self.scorer.ideal_reply(example)

    def label_of(self, example: Example) -> str | None:
        """The row's gold label, spelt as the `answer` of a right reply's assessment."""
        return self.scorer.label_of(example)

    def assess(self, example: Example, output: str, **trace: Any) -> Assessment:
        """Grade a reply. With it may come `prediction`, `lm`, `tool_calls` or `samples`."""
        return self.scorer.assess(example, output, **trace)

    @cached_property
    def case_of(self) -> Callable[[Example], str] | None:
        """A key that is equal for rows which grade a reply alike. None if a grade may vary."""
        graders = list(map(self.grader, self.graders_in_use))
        if not all(grader.built_in for grader in graders):
            return None
        has_own_rules = any(r.graders or r.grader_options or r.response_schema for r in self)
        only_gold_matters = not (has_own_rules or any(each.takes("input") for each in graders))
        return _gold_as_text if only_gold_matters else attrgetter("id")

    @cached_property
    def constant_score(self) -> ConstantScore | None:
        return self.constant_score_on(self.scored)

    def constant_score_on(self, rows: list[Example]) -> ConstantScore | None:
        """What always giving the commonest gold scores, where that is known without a run."""
        return self.scorer.constant_score(max(self.golds, key=len), rows) if self.golds else None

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
            "metric": self.task.metric,
            "labels": self.task.labels,
            "graders": self.task.graders,
            "gates": self.task.gates,
            "instruction": self.task.instruction,
            "schema": self.task.answer_schema,
            "problems": [asdict(each) for each in self.problems + self.checks.run_gold_code()],
            "inferred": self.inferred,
            "constant_score": constant._asdict() if constant else None,
            "content_hash": self.content_hash,
            "private": self.private,
            "about": self.about.model_dump(),
        }

    @cached_property
    def _headlines(self) -> dict[str, str]:
        """The name of each row's headline, by id. A row without an input or a grader has none."""
        rows = (row for row in self if row.input.strip() or any(row.variables.values()))
        return {row.id: grader.name for row in rows if (grader := self.scorer.headline_of(row))}


def _gold_as_text(example: Example) -> str:
    return repr(example.expected)
