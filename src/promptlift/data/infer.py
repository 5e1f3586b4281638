"""The parts of a task that nobody gave, inferred from the gold over the whole file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any

from promptlift.data import gold_lists, golds, instruction
from promptlift.data.example import Example, as_text
from promptlift.data.layouts import Hints
from promptlift.data.schemas import Schema, closed_object, infer_schema, schema_labels
from promptlift.data.task import Task
from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS, Grader, is_label_metric
from promptlift.grading.graders.calls import is_calls
from promptlift.grading.labels import listed_as
from promptlift.grading.scoring import ranked
from promptlift.grading.values import Ordered, as_list, is_structured
from promptlift.grouping import grouped
from promptlift.phrasing import listing

SCHEMA_GRADERS = ["json_validity", "json_schema", "schema_shape"]
MAY_TAKE_LABELS = {"anything", "data", "label", "labels"}


@dataclass
class Inference:
    """Completes the `given` fields of a task."""

    given: dict[str, Any]
    examples: list[Example]
    hints: Hints
    own_graders: Mapping[str, Grader]
    private: bool

    def __post_init__(self) -> None:
        self.task = Task(**{"instruction": "", **self.given})
        self.known = {**GRADERS, **self.own_graders}
        self.answered = [row for row in self.examples if row.expected is not None]

    def complete(self) -> Task:
        task = self.task
        task.graders = task.graders or self.hints.graders
        if "labels" not in self.given and not self.has_calls:
            task.labels = schema_labels(task.answer_schema) or self.hints.labels or self._labels()
        self._spell_label_metric()
        if not task.graders:
            self._choose_graders()
        if "answer_schema" not in self.given and not self.goes_as_it_is:
            task.answer_schema = self._schema()
        self._instruct()
        return task

    def notes(self) -> list[str]:
        """A line for each thing that was added."""
        task, given = self.task, self.given
        notes = []
        if task.labels and "labels" not in given:
            notes.append(f"Labels: {listing(map(as_text, task.labels), 200)} (set with --labels).")
        if task.graders and not given.get("graders"):
            hint = ", or name the classes with --labels" * ("short_answer" in task.graders)
            order = _order_in_words(task.grader_options.get("ordered", False))
            notes.append(f"Graders: {', '.join(task.graders)}{order} (set with --grader{hint}).")
        if task.answer_schema and "answer_schema" not in given:
            words = instruction.in_words(task.answer_schema)
            notes.append(f"Answer schema: {words} (set with --schema).")
        if not (own := given.get("instruction")):
            if task.instruction:
                notes.append(f"Instruction: {task.instruction} (set with --task)")
        elif added := task.instruction.removeprefix(own.rstrip()).strip():
            notes.append(f"Added to the instruction, which does not state it: {added}")
        return notes

    @cached_property
    def has_calls(self) -> bool:
        if self.task.graders:
            return any(self.known[name].expects == "calls" for name in self.task.graders)
        return golds.are_calls(self.answered)

    @cached_property
    def goes_as_it_is(self) -> bool:
        """Tools, or a conversation's own system message, already say what is asked."""
        return self.has_calls or all(map(_has_system_message, self.examples))

    @cached_property
    def headlines(self) -> list[Grader]:
        """Each distinct headline of the rows, once the graders are chosen."""
        if metric := self.task.metric_grader:
            return [self.known[metric]]
        lists = {(*example.graders, *self.task.graders) for example in self.examples}
        firsts = {ranked(map(self.known.__getitem__, names))[0].name for names in lists if names}
        return [self.known[name] for name in sorted(firsts)]

    @cached_property
    def expected_by_any(self) -> set[str]:
        """The sorts of answer that the graders in use expect."""
        lists = {tuple(example.graders) for example in self.examples}
        return {self.known[name].expects for name in set(self.task.graders).union(*lists)}

    @cached_property
    def label_key(self) -> str | None:
        """The only key of gold such as {"label": "a"}."""
        layouts = {tuple(g) if isinstance(g := row.expected, dict) else () for row in self.answered}
        keys = layouts.pop() if len(layouts) == 1 else ()
        return keys[0] if len(keys) == 1 else None

    def _labels(self) -> list[Any] | None:
        if stated := self._stated_labels():
            return stated
        may_take_labels = cache(self._may_take_labels)
        rows = [row for row in self.answered if may_take_labels(tuple(row.graders))]
        named = {self.known[name].expects for name in self.task.graders}
        values = [row.expected for row in rows]
        if "labels" in named:
            return golds.labels_among((v for gold in values for v in as_list(gold)), wanted=True)
        if rows and not named and all(isinstance(gold, list) for gold in values):
            return gold_lists.label_sets_of(rows)
        if key := self.label_key:
            if "label" not in named:
                return None if named else golds.classes_of(rows, lambda gold: [gold[key]])
            values = [gold[key] for gold in values]
        return golds.labels_among(filterfalse(is_structured, values), wanted="label" in named)

    def _may_take_labels(self, row_graders: tuple[str, ...]) -> bool:
        graders = [self.known[name] for name in (*row_graders, *self.task.graders)]
        if graders and not any(map(_reads_gold, graders)):
            return False
        sorts = {grader.expects for grader in graders}
        return "label" in sorts or sorts <= MAY_TAKE_LABELS

    def _stated_labels(self) -> list[Any] | None:
        """The labels in the task's options, or those that every row states alike."""

        def stated(row: Example) -> Any:
            return row.grader_options.get("labels") or schema_labels(row.response_schema)

        first = stated(self.examples[0])
        is_shared = first and all(stated(example) == first for example in self.examples)
        return self.task.grader_options.get("labels") or (first if is_shared else None)

    def _spell_label_metric(self) -> None:
        """Check the label of `recall:LABEL`, and spell it as the task does."""
        task = self.task
        if not (task.metric and is_label_metric(task.metric)):
            return
        figure, _, label = task.metric.partition(":")
        if not task.labels or any(isinstance(row.expected, list) for row in self.answered):
            raise PromptliftError(
                f"{figure} needs gold that is one label a row. Name its column with --expected."
            )
        spelt = listed_as(label, task.labels)
        if figure == "macro_f1" and label:
            raise PromptliftError(
                "macro_f1 is over all the labels, and takes none. Write macro_f1."
            )
        if figure != "macro_f1" and spelt is None:
            among = "" if self.private else f": {listing(map(str, task.labels), 30)}"
            raise PromptliftError(
                f"the metric {task.metric} names no label. Write {figure}:LABEL, with one of the "
                f"task's labels{among}."
            )
        task.metric = f"{figure}:{spelt}" if label else figure

    def _choose_graders(self) -> None:
        """Let the gold choose for the rows that name no grader: on the task, if all are alike."""
        bare = [example for example in self.examples if not example.graders]
        sorts = grouped((self._sort_of(example.expected), example) for example in bare)
        numbers, texts = sorts.get("number", []), sorts.get("text", [])
        if len(numbers) < 9 * len(texts):  # A few numbers among words are short answers too.
            texts += sorts.pop("number", [])
        is_all_json = sorts.keys() <= {"list", "object", "none"}
        choices = {}
        for sort, rows in sorts.items():
            graders = self._graders_for(sort, rows)
            for row in rows:
                has_form = self.task.answer_schema is not None or bool(row.response_schema)
                has_form = has_form or (is_all_json and "field_f1" in graders)
                is_graded = graders or not self.answered
                choices[row.id] = (*graders, *SCHEMA_GRADERS * bool(has_form and is_graded))
        distinct = set(choices.values()) - {()}
        if len(bare) == len(self.examples) and len(distinct) == 1:
            self.task.graders = list(distinct.pop())
        else:
            for example in bare:
                example.graders = list(choices[example.id])

    def _sort_of(self, gold: Any) -> str:
        if gold is None:
            return "none"
        if self.has_calls and is_calls(gold):
            return "calls"
        if isinstance(gold, list) and (
            not any(map(is_structured, gold)) or gold_lists.is_table(gold)
        ):
            return "list"
        if self.task.labels and (self.label_key or not is_structured(gold)):
            return "label"
        if is_structured(gold):
            return "object"
        return "number" if golds.reads_as_number(gold) else "text"

    def _graders_for(self, sort: str, rows: list[Example]) -> list[str]:
        if sort == "text":
            return golds.graders_for_text(rows)
        if sort == "list" and self.task.labels:
            return ["label_set"]
        if ordered := self._ordered(sort, rows):
            self.task.grader_options = {"ordered": ordered} | self.task.grader_options
            return ["exact_match"]
        if sort == "list" and self.task.answer_schema is None and not rows[0].response_schema:
            gold_lists.check_lists_are_items(rows)
        return {
            "none": [],
            "calls": ["tool_calls"],
            "label": ["label_accuracy"],
            "number": ["numeric_close"],
        }.get(sort, golds.FIELDS)

    def _ordered(self, sort: str, rows: list[Example]) -> Ordered:
        given = self.given.get("grader_options", {}).get("ordered")
        if sort == "list":
            return given or gold_lists.is_ordered(rows)
        if sort == "object":
            return gold_lists.ordered_keys(rows, self.private) if given is None else given
        return False

    def _schema(self) -> Schema | None:
        task = self.task
        rows = [row for row in self.answered if not row.response_schema]
        expects = {grader.expects for grader in self.headlines}
        if rows and task.labels and expects in ({"label"}, {"labels"}):
            if any(row.grader_options.get("labels", task.labels) != task.labels for row in rows):
                return None
            label = {**infer_schema(task.labels), "enum": task.labels}
            if expects == {"labels"}:
                return closed_object({"labels": {"type": "array", "items": label}})
            return closed_object({self.label_key or "label": label})
        names = set(task.graders).union(*(row.graders for row in rows))
        reads_json = "data" in self.expected_by_any or "exact_match" in names
        return self._gold_schema(rows) if reads_json and "phrase" not in expects else None

    def _gold_schema(self, rows: list[Example]) -> Schema | None:
        """The shape of JSON gold, with the values of each field that is a class."""
        if not rows or not all(is_structured(row.expected) for row in rows):
            return None
        schema = infer_schema([row.expected for row in rows])
        if self.task.labels and schema["type"] == "array":
            schema["items"]["enum"] = self.task.labels
        fields = schema.get("properties", {}) if schema["type"] == "object" else {}
        for key, field in fields.items():
            text = field.get("items", field)
            is_text = text["type"] in ("string", ["string", "null"])
            if is_text and (classes := golds.field_classes(rows, key)):
                text["enum"] = [*classes, None] if "null" in text["type"] else classes
        return schema

    def _instruct(self) -> None:
        task = self.task
        task.instruction = task.instruction or self.hints.instruction or ""
        if self.has_calls or (self.goes_as_it_is and not task.instruction):
            return
        first = self.examples[0].response_schema
        is_shared = first and all(example.response_schema == first for example in self.examples)
        schema = first if is_shared else task.answer_schema
        expects = self._expects()
        if not task.instruction:
            schema = schema or self._shape_for_own_grader()
            task.instruction = instruction.written(expects, task.labels, schema)
            return
        if expects in ("label", "labels") and not is_shared and "answer_schema" not in self.given:
            schema = None  # Our own wrapping of a label is not asked of the reply.
        task.instruction, *task.paraphrases = (
            instruction.completed(text, expects, task.labels, schema)
            for text in (task.instruction, *task.paraphrases)
        )

    def _shape_for_own_grader(self) -> Schema | None:
        """The gold's shape, which is told and not enforced. DSPy's lists are accepted answers."""
        if self.expected_by_any != {"anything"} or not all(map(_reads_gold, self.headlines)):
            return None
        schema = self._gold_schema(self.answered)
        is_dspy = any(grader.takes_prediction for grader in self.headlines)
        return None if schema and schema["type"] == "array" and is_dspy else schema

    def _expects(self) -> str:
        """The one sort of answer that the instruction asks for."""
        sorts = {grader.expects for grader in self.headlines}
        is_plain = self.label_key or not any(is_structured(row.expected) for row in self.answered)
        if self.task.labels and len(sorts) == 1 and is_plain and sorts != {"labels"}:
            return "label"
        if self.task.grader_options.get("ordered") or "ordered_match" in self.task.graders:
            return "sequence"
        if "code" in self.expected_by_any:
            return "code"
        return sorts.pop() if len(sorts) == 1 else "anything"


def _order_in_words(ordered: Ordered) -> str:
    if isinstance(ordered, bool):
        return ", in the gold's order" * ordered
    return f", with {' and '.join(ordered)} in the gold's order"


def _reads_gold(grader: Grader) -> bool:
    """Under a user's grader that never looks at the gold, the gold says nothing of the task."""
    return grader.built_in or grader.takes("expected") or grader.takes_prediction


def _has_system_message(example: Example) -> bool:
    firsts = (
        value[0] for value in example.rich_values.values() if isinstance(value, list) and value
    )
    return any(isinstance(m, dict) and m.get("role") in ("system", "developer") for m in firsts)
