"""Loading a dataset: where its rows are, and what its owner says about them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    Field,
    InstanceOf,
    PlainSerializer,
    ValidationInfo,
    field_validator,
)
from pydantic_core import from_json

from promptlift import grading, usercode
from promptlift.data import catalog, split
from promptlift.data.dataset import Dataset
from promptlift.data.example import Example, sorted_json, to_json
from promptlift.data.infer import Inference
from promptlift.data.projects import as_repair_task
from promptlift.data.read_options import Layout, ReadOptions
from promptlift.data.reading import read_examples
from promptlift.data.taskfile import TaskFile, read_task_file
from promptlift.errors import PromptliftError
from promptlift.files import errors_about, read_text
from promptlift.grading import Grader
from promptlift.grading.lookup import graders_beside
from promptlift.grading.scoring import ranked
from promptlift.yaml_files import is_yaml

IN_MEMORY = "(rows in memory)"
"""Stands in `Source.dataset` for rows that have no file, and so cannot be loaded again."""


def _recorded(entry: Any) -> str:
    if isinstance(entry, Grader):
        return entry.name
    return usercode.reference_to(entry) if callable(entry) else entry


GraderEntry = Annotated[
    str | InstanceOf[Grader] | Callable[..., Any], PlainSerializer(_recorded, when_used="json")
]


class Source(Layout):
    """All that is needed to load a dataset again."""

    dataset: str = IN_MEMORY
    """A name, or the path of a data file or a task file."""
    task: str | None = None
    """The instruction."""
    graders: list[GraderEntry] = Field(
        default=[], validation_alias=AliasChoices("graders", "grader")
    )
    """Names, Python files, `file.py:name`, or functions."""
    metric: GraderEntry | None = None
    """What quality means: one grader, `macro_f1`, `recall:LABEL` or `precision:LABEL`."""
    labels: list[str] = []
    schema_file: str | None = Field(
        default=None, validation_alias=AliasChoices("schema_file", "schema")
    )
    private: bool = False

    @field_validator("dataset", "schema_file", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return to_json(value)
        return str(value) if isinstance(value, Path) else value

    @field_validator("input", "expected", "graders", "labels", mode="before")
    @classmethod
    def _as_list(cls, value: Any, info: ValidationInfo) -> Any:
        is_one = isinstance(value, str | Path | Grader) or callable(value)
        values = [value] if is_one else value or []
        if info.field_name == "labels" and len(values) == 1:
            return [label.strip() for label in str(values[0]).split(",") if label.strip()]
        return [str(each) if isinstance(each, Path) else each for each in values]

    def load(self, rows: Any = None, name: str = "rows") -> Dataset:
        """Read the dataset's file, or else the rows that are passed, under this name."""
        if rows is not None:
            return self._build(name, rows, TaskFile())
        if self.dataset == IN_MEMORY:
            raise PromptliftError("These rows were given in memory. Pass them again, or a file.")
        path = catalog.locate(self.dataset)
        file = read_task_file(path) if is_yaml(path) else TaskFile(rows=path.name)
        if file.hub:
            from promptlift.data.hub import import_hf  # It loads what it saves by way of this file.

            import_hf(self.dataset)
            return self.load()
        if not file.rows or not (data := path.parent / file.rows).exists():
            raise PromptliftError(f"{path}: `rows` must name a data file, relative to this one.")
        return self._build(path.stem, data, as_repair_task(file) if data.is_dir() else file)

    def _build(self, name: str, rows: Any, file: TaskFile) -> Dataset:
        in_file = file.task.get("metric")
        if in_file and not self.metric and usercode.split_reference(in_file)[0]:
            raise PromptliftError(
                f"{self.dataset}: a task file never runs Python. Give {in_file} as --metric."
            )
        metric = self.metric or in_file
        entries = [metric, *self.graders] if metric else self.graders
        named = grading.resolve_graders(entries)
        given = self._task_fields(file, list(named), metric)
        private = self.private or file.private
        loaded = graders_beside(entries) | named
        with errors_about(rows if isinstance(rows, Path) else "The dataset"):
            read = read_examples(rows, self._read_options(file, given, loaded))
            examples = read.examples
            _lead_with(list(named), examples)
            own = _own_graders(given, examples, loaded)
            if any(grader.takes_prediction for grader in own.values()):
                given["gold_columns"] = read.hints.gold_columns
            split.organise(examples)
            inference = Inference(given, examples, read.hints, own, private)
            task = inference.complete()
            dataset = Dataset(
                name,
                task,
                examples,
                own,
                source=self,
                gold_columns=read.hints.gold_columns,
                about=file.about,
                private=private,
                inferred=read.notes + inference.notes(),
                schema_is_inferred="answer_schema" not in given,
            )
            graders = map(dataset.grader, task.graders + task.gates)
            grading.check_options(graders, task.grader_options)
            if task.labels:
                split.spread_labels(examples, dataset.scorer.labels_of)
            dataset.scorer.check_own_graders(examples, own)
        return dataset

    def _task_fields(self, file: TaskFile, graders: list[str], metric: Any) -> dict[str, Any]:
        """The parts of the task that are given, here or else in the task file."""
        given = file.task
        given["graders"] = list(dict.fromkeys(graders + given.get("graders", [])))
        if metric:
            given["metric"] = metric if grading.is_label_metric(metric) else graders[0]
        if self.task:
            given |= {"instruction": self.task, "paraphrases": []}
        if self.labels:
            given["labels"] = self.labels
        if self.schema_file:
            given["answer_schema"] = _read_schema(self.schema_file)
        with errors_about(self.dataset):
            grading.check_options([], {"schema": given.get("answer_schema")})
        return given

    def _read_options(
        self, file: TaskFile, given: dict[str, Any], loaded: dict[str, Grader]
    ) -> ReadOptions:
        graders = [grading.find_grader(name, loaded) for name in given["graders"]]
        leaders = graders if given.get("metric") else ranked(graders)
        placing = {"input", "expected", "group", "sheet", "header_row", "parameters", "private"}
        return ReadOptions(
            **file.model_dump(include=placing)
            | self.model_dump(include=placing, exclude_defaults=True),
            needs_gold=not leaders or leaders[0].needs_gold,
            may_lack_gold=self.may_lack_gold,
            graders=given["graders"],
            labels=list(map(str, given.get("labels") or ())),
            has_schema=bool(given.get("answer_schema")),
        )


def load_dataset(
    name_or_path: Any,
    *,
    input: str | Sequence[str] = (),
    expected: str | Sequence[str] = (),
    group: str | None = None,
    task: str | None = None,
    metric: str | Callable[..., Any] | None = None,
    labels: str | Sequence[Any] = (),
    private: bool = False,
    name: str = "rows",
    **options: Any,
) -> Dataset:
    """Load a dataset, work out its task, and split it into train and held-out rows.

    Args:
        name_or_path: A dataset's name, a file, a list of dicts or of `dspy.Example`, a pandas
            DataFrame or a Hugging Face dataset.
        input: The column or columns that the model reads.
        expected: The column or columns of right answers.
        group: A column whose equal values keep rows on one side of the split.
        task: The instruction, in place of the inferred one.
        metric: What quality means: a grader's name, `FILE.py:NAME`, a function, `macro_f1`,
            `recall:LABEL` or `precision:LABEL`.
        labels: The classes, in place of those found in the gold.
        private: Keep the rows out of every report and error.
        name: What runs call rows that were given in memory.
        options: The other fields of `Source`: `grader`, `schema`, `sheet` and `header_row`.

    Example:
        dataset = promptlift.load_dataset("tickets.csv", input="body", expected="queue")
    """
    is_named = isinstance(name_or_path, str | Path)
    options |= {"input": input, "expected": expected, "group": group, "task": task}
    options |= {"metric": metric, "labels": labels, "private": private}
    with errors_about("load_dataset"):
        source = Source(dataset=name_or_path if is_named else IN_MEMORY, **options)
    return source.load(None if is_named else name_or_path, name)


def is_inline(schema: str) -> bool:
    """Whether this is the schema itself, and not the name of its file."""
    return schema.lstrip().startswith("{")


def _read_schema(given: str) -> dict[str, Any]:
    text = given if is_inline(given) else read_text(Path(given))
    with errors_about("The schema" if is_inline(given) else given):
        try:
            schema = from_json(text)
        except ValueError as error:
            raise PromptliftError(f"it is not valid JSON: {error}. Correct that line.") from None
        if not isinstance(schema, dict):
            raise PromptliftError('it is not a JSON Schema. Write {"type": "object", ...}.')
        grading.check_options(["json_schema"], {"schema": schema})
    return schema


def _lead_with(graders: list[str], examples: list[Example]) -> None:
    """Graders named for a run come before those that the rows name."""
    for example in examples:
        if example.graders:
            example.graders = list(dict.fromkeys(graders + example.graders))


def _own_graders(
    given: dict[str, Any], examples: list[Example], loaded: dict[str, Grader]
) -> dict[str, Grader]:
    """Find each grader that the task or a row names, and check each distinct choice of options."""
    found: dict[str, Grader] = {}

    def find(names: list[str]) -> list[Grader]:
        found.update({name: grading.find_grader(name, found | loaded) for name in names})
        return [found[name] for name in names]

    find(given["graders"] + given.get("gates", []))
    seen = set()
    for example in examples:
        if example.graders or example.grader_options or example.response_schema:
            options = example.grader_options
            if example.response_schema:
                options = {"schema": example.response_schema} | options
            if (choice := sorted_json((example.graders, options))) not in seen:
                seen.add(choice)
                with errors_about(f"line {example.line}"):
                    grading.check_options(find(example.graders) or grading.GRADERS, options)
    return {name: grader for name, grader in found.items() if name not in grading.GRADERS}
