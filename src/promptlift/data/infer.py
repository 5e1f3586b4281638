"""The parts of a task that nobody gave, inferred from the gold over the whole file."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from promptlift import grading
from promptlift.data.example import Example, as_label, as_text, to_json
from promptlift.data.reading import Hints
from promptlift.data.schemas import (
    Schema,
    answer_property,
    infer_schema,
    label_schema,
    schema_labels,
)
from promptlift.data.task import Task
from promptlift.errors import PromptliftError
from promptlift.grading.labels import listed_as
from promptlift.grading.scoring import ranked
from promptlift.grading.values import is_number
from promptlift.phrasing import listing

MAX_LABELS = 200
ROWS_PER_LABEL = 5
MAX_NUMERIC_LABEL = 10
MAX_RARE_LABELS = 7
NUMBER = re.compile(r"[-−+]?[$€£]?\s?-?(?!0\d)(\d[\d,.\s]*|\.\d+)([eE][-+]?\d+|/\d+)?\s?[%$€£]?")

STRUCTURED = ["field_f1", "exact_match"]
FREE_TEXT = ["token_f1", "exact_match"]
SCHEMA_GRADERS = ["json_validity", "json_schema", "schema_shape"]


def infer_task(
    given: dict[str, Any],
    examples: list[Example],
    hints: Hints,
    own: Mapping[str, grading.Grader],
    private: bool,
) -> tuple[Task, list[str]]:
    """Complete a task, and say in a line each what was added."""
    task, known = Task(**{"instruction": "", **given}), {**grading.GRADERS, **own}
    task.graders = task.graders or hints.graders
    task.instruction = task.instruction or hints.instruction or ""
    golds = [example.expected for example in examples if example.expected is not None]
    own_schema = task.answer_schema is not None
    if "labels" not in given:
        task.labels = schema_labels(task.answer_schema) or hints.labels or _labels(task, examples)
    _check_label_metric(task, private)
    if not task.graders:
        _choose_graders(task, examples, own_schema)
    graders = _graders_in_use(task, examples)
    if "answer_schema" not in given:
        task.answer_schema = _schema(task, examples, graders, known)
    if not task.instruction:
        task.instruction = _instruction(task, examples, graders, golds, known)
    return task, _notes(task, given)


def _check_label_metric(task: Task, private: bool) -> None:
    """Spell the label of `recall:LABEL` as the task does."""
    if not (task.metric and grading.is_label_metric(task.metric)):
        return
    figure, _, label = task.metric.partition(":")
    if not task.labels:
        raise PromptliftError(
            f"{figure} needs gold that is one of a few labels. Name the labels with --labels."
        )
    spelt = listed_as(label, task.labels)
    if figure == "macro_f1" and label:
        raise PromptliftError("macro_f1 is over all the labels, and takes none. Write macro_f1.")
    if figure != "macro_f1" and spelt is None:
        among = "" if private else f": {listing(map(str, task.labels), 30)}"
        raise PromptliftError(
            f"the metric {task.metric} names no label. Write {figure}:LABEL, with one of the "
            f"task's labels{among}."
        )
    task.metric = f"{figure}:{spelt}" if label else figure


def _graders_in_use(task: Task, examples: list[Example]) -> set[str]:
    lists = {tuple(example.graders) for example in examples}
    return {name for names in lists for name in names} | set(task.graders)


def _headlines(
    task: Task, examples: list[Example], known: Mapping[str, grading.Grader]
) -> set[str]:
    lists = {(*example.graders, *task.graders) for example in examples}
    return {
        task.metric_grader or ranked(known[name] for name in names)[0].name
        for names in lists
        if names
    }


def _is_structured(gold: Any) -> bool:
    return isinstance(gold, dict | list)


def _reads_as_number(gold: Any) -> bool:
    if isinstance(gold, str):
        return bool(NUMBER.fullmatch(gold.strip())) and grading.parse_number(gold) is not None
    return is_number(gold)


def _labels(task: Task, examples: list[Example]) -> list[Any] | None:
    """The distinct gold, where it repeats. Listing free answers in a prompt would leak them."""
    if stated := _stated_labels(task, examples):
        return stated
    spellings = Counter(
        (type(example.expected), example.expected)
        for example in examples
        if example.expected is not None
        and not _is_structured(example.expected)
        and _may_grade_labels(example.graders + task.graders)
    )
    counts: Counter[str] = Counter()
    labels: dict[str, Any] = {}
    for (_, gold), count in sorted(spellings.items(), key=lambda s: (-s[1], repr(s[0][1]))):
        key = as_label(gold)
        counts[key] += count
        labels.setdefault(key, gold)
        if len(labels) > MAX_LABELS:
            return None
    if not labels or not _are_labels(counts, list(labels.values())):
        return None
    return [labels[key] for key in sorted(labels, key=lambda key: (key.isdigit() * len(key), key))]


def _may_grade_labels(graders: list[str]) -> bool:
    return "label_accuracy" in graders or all(
        grading.GRADERS[name].expects in ("anything", "data")
        for name in graders
        if name in grading.GRADERS
    )


def _stated_labels(task: Task, examples: list[Example]) -> list[Any] | None:
    """The labels in the task's options, or those that every row states alike."""

    def stated(row: Example) -> Any:
        return row.grader_options.get("labels") or schema_labels(row.response_schema)

    first = stated(examples[0])
    shared = first if first and all(stated(example) == first for example in examples) else None
    return task.grader_options.get("labels") or shared


def _are_labels(counts: Counter[str], values: list[Any]) -> bool:
    if counts.keys() <= {"0", "1"} or counts.keys() <= {"true", "false"}:
        return True
    rare = sum(count == 1 for count in counts.values())
    has_long_tail = rare > max(MAX_RARE_LABELS, len(counts) / 2)
    if counts.total() < ROWS_PER_LABEL * len(counts) or has_long_tail:
        return False
    if all(map(_reads_as_number, values)):
        small = (re.fullmatch(r"-?(\d+)(\.0)?", key) for key in counts)
        return all(match and int(match[1]) <= MAX_NUMERIC_LABEL for match in small)
    return True


def _choose_graders(task: Task, examples: list[Example], own_schema: bool) -> None:
    """Let the gold choose for the rows that name no grader: on the task, if all are alike."""
    bare = [example for example in examples if not example.graders]
    plain = [e.expected for e in bare if e.expected is not None and not _is_structured(e.expected)]
    if task.labels:
        for_plain = ["label_accuracy"]
    elif sum(map(_reads_as_number, plain)) >= 0.9 * len(plain):
        for_plain = ["numeric_close"]
    else:
        for_plain = FREE_TEXT
    has_gold = any(example.expected is not None for example in examples)

    def choose(example: Example) -> tuple[str, ...]:
        gold = example.expected
        form = SCHEMA_GRADERS if own_schema or example.response_schema else []
        if gold is None:
            return () if has_gold else tuple(form)
        if _is_structured(gold):
            return (*STRUCTURED, *(form if plain else SCHEMA_GRADERS))
        if for_plain == ["numeric_close"] and not _reads_as_number(gold):
            return (*FREE_TEXT, *form)
        return (*for_plain, *form)

    choices = [choose(example) for example in bare]
    distinct = set(choices) - {()}
    if len(bare) == len(examples) and len(distinct) == 1:
        task.graders = list(distinct.pop())
    else:
        for example, names in zip(bare, choices, strict=True):
            example.graders = list(names)


def _schema(
    task: Task, examples: list[Example], graders: set[str], known: Mapping[str, grading.Grader]
) -> Schema | None:
    golds = [e.expected for e in examples if e.expected is not None and not e.response_schema]
    if golds and all(map(_is_structured, golds)):
        if not graders & {*STRUCTURED, *SCHEMA_GRADERS, "coverage"}:
            return None
        schema = infer_schema(golds)
        if task.labels and schema["type"] == "array":
            schema["items"]["enum"] = task.labels
        return schema
    labelled_alike = not any(
        example.grader_options.get("labels", task.labels) != task.labels for example in examples
    )
    if (
        golds
        and task.labels
        and labelled_alike
        and _headlines(task, examples, known) == {"label_accuracy"}
    ):
        return label_schema(task.labels)
    return None


def _instruction(
    task: Task,
    examples: list[Example],
    graders: set[str],
    golds: list[Any],
    known: Mapping[str, grading.Grader],
) -> str:
    schema = task.answer_schema
    first = examples[0].response_schema
    if first and all(example.response_schema == first for example in examples):
        schema = first
    listed = ", ".join(map(as_text, task.labels or ()))
    if (
        task.labels
        and len(_headlines(task, examples, known)) == 1
        and not any(map(_is_structured, golds))
    ):
        field = answer_property(schema)
        form = f'a JSON object that gives the label under "{field}"' if field else "the label alone"
        return f"Classify the input as exactly one of these labels: {listed}. Reply with {form}."
    if schema:
        choice = f" Choose among these labels: {listed}." if listed else ""
        return (
            f"Extract the information from the input.{choice} Reply with only JSON: "
            f"{_in_words(schema)}. Leave a value empty when the input does not give it."
        )
    if "unit_tests" in graders:
        return "Write Python code that solves the task. Reply with one fenced code block."
    if golds and all(map(_is_structured, golds)):
        return "Extract the information from the input. Reply with only JSON."
    if graders - {"exact_match"} == {"numeric_close"}:
        return "Solve the problem. End your reply with the final number."
    return "Respond to the input. Reply with the answer alone."


def _in_words(schema: Any) -> str:
    """A schema in words. Shown a sketch such as {"people": [...]}, small models copy it empty."""
    if not isinstance(schema, dict):
        return "any"
    if "enum" in schema:
        return " or ".join(map(to_json, schema["enum"]))
    if "properties" in schema:
        keys = (f"{to_json(key)} ({_in_words(each)})" for key, each in schema["properties"].items())
        return f"an object with the keys {', '.join(keys)}"
    if "items" in schema:
        item = _in_words(schema["items"])
        return f"a list of {item}s" if item.isalpha() else f"a list whose items are each {item}"
    types = schema.get("type", "any")
    return types if isinstance(types, str) else " or ".join(types)


def _notes(task: Task, given: dict[str, Any]) -> list[str]:
    notes = []
    if task.labels and "labels" not in given:
        notes.append(f"Labels: {', '.join(map(as_text, task.labels))} (set with --labels).")
    if task.graders and not given.get("graders"):
        hint = ", or name the classes with --labels" if "token_f1" in task.graders else ""
        notes.append(f"Graders: {', '.join(task.graders)} (set with --grader{hint}).")
    if task.answer_schema and "answer_schema" not in given:
        notes.append(f"Answer schema: {_in_words(task.answer_schema)} (set with --schema).")
    if not given.get("instruction"):
        notes.append(f"Instruction: {task.instruction} (set with --task)")
    return notes
