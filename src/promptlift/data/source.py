"""Loading a dataset: where its rows are, and what its owner says about them."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationInfo, field_validator
from pydantic_core import from_json

from promptlift import grading
from promptlift.data import catalog, split
from promptlift.data.columns import Columns, choose_columns, guess_columns
from promptlift.data.dataset import Dataset
from promptlift.data.example import Example, sorted_json, to_json
from promptlift.data.infer import infer_task
from promptlift.data.projects import as_repair_task, read_projects
from promptlift.data.readers import read_table, text_of
from promptlift.data.rows import build_examples
from promptlift.data.taskfile import TaskFile, read_task_file
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.yaml_files import is_yaml


class Source(BaseModel):
    """All that is needed to load a dataset again."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    dataset: str
    """A name, or the path of a data file or a task file."""
    input: list[str] = []
    expected: list[str] = []
    group: str | None = None
    task: str | None = None
    """The instruction."""
    graders: list[str] = Field(default=[], validation_alias=AliasChoices("graders", "grader"))
    """Names, Python files, or `file.py:name`."""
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
        values = [value] if isinstance(value, str | Path) else value or []
        if info.field_name == "labels" and len(values) == 1:
            return [label.strip() for label in str(values[0]).split(",") if label.strip()]
        return [str(each) if isinstance(each, Path) else each for each in values]

    def load(self) -> Dataset:
        path = catalog.locate(self.dataset)
        file = read_task_file(path) if is_yaml(path) else TaskFile(rows=path.name)
        if file.hub:
            from promptlift.data.hub import import_hf

            import_hf(self.dataset)
            return self.load()
        if not file.rows or not (rows := path.parent / file.rows).exists():
            raise PromptliftError(f"{path}: `rows` must name a data file, relative to this one.")
        if rows.is_dir():
            file = as_repair_task(file)
        given = self._task_fields(file)
        settings = self._over(file)
        with errors_about(rows):
            examples, notes = _read_examples(rows, settings)
            if self.graders:
                _lead_with(given["graders"], examples)
            task, inferred = infer_task(given, examples)
            grading.check_options(task.graders + task.gates, task.grader_options)
        return Dataset(
            path.stem,
            task,
            examples,
            source=self,
            about=file.about,
            private=self.private or file.private,
            inferred=notes + inferred,
            schema_is_inferred="answer_schema" not in given,
        )

    def _over(self, file: TaskFile) -> "Source":
        """This source, with the task file's columns and graders where it names none."""
        theirs = file.model_dump(include={"input", "expected", "group", "graders"})
        return Source.model_validate(theirs | self.model_dump(exclude_defaults=True))

    def _task_fields(self, file: TaskFile) -> dict[str, Any]:
        given = file.task
        graders = _grader_names(self.graders) + given.get("graders", [])
        given["graders"] = list(dict.fromkeys(graders))
        if self.task:
            given |= {"instruction": self.task, "paraphrases": []}
        if self.labels:
            given["labels"] = self.labels
        if self.schema_file:
            given["answer_schema"] = _read_schema(self.schema_file)
        with errors_about(self.dataset):
            schema = {"schema": given.get("answer_schema")}
            grading.check_options(graders + given.get("gates", []), schema)
        return given


def load_dataset(name_or_path: str | Path, **options: Any) -> Dataset:
    """Load a named dataset or a file. The options are the fields of `Source`."""
    with errors_about("load_dataset"):
        source = Source.model_validate({"dataset": name_or_path, **options})
    return source.load()


class Preview(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Any]]
    guessed: dict[str, list[str]]
    """The likely "input" and "expected" columns, each empty where it is unclear."""


def preview(path: str | Path, n: int = 5) -> Preview:
    """A file's first rows, to choose its columns by."""
    with errors_about(Path(path).name):
        table = read_table(catalog.locate(str(path)))
    inputs, expected = guess_columns(table)
    rows = [{column: row.get(column, "") for column in table.columns} for _, row in table.rows[:n]]
    return Preview(table.columns, rows, {"input": inputs, "expected": expected})


def _read_examples(path: Path, source: Source) -> tuple[list[Example], list[str]]:
    """A file's examples, and a line for each choice that was made in reading it."""
    wanted = source.input + source.expected
    table = read_projects(path) if path.is_dir() else read_table(path, wanted)
    columns = choose_columns(table, source)
    examples = build_examples(table, columns)
    split.organise(examples)
    _check_row_options(examples)
    return examples, table.notes + _column_notes(columns, source)


def file_and_name(grader: str) -> tuple[str, str]:
    """The parts of `file.py:name`. Either may be absent."""
    file, _, name = (grader, "", "") if grader.endswith(".py") else grader.rpartition(":")
    return file, name


def _grader_names(entries: list[str]) -> list[str]:
    names = []
    for entry in entries:
        file, name = file_and_name(entry)
        defined = grading.load_graders(file) if file else []
        if file and name and name not in defined:
            raise PromptliftError(f"{file} has no grader {name!r}. It has: {', '.join(defined)}.")
        names += [name] if name else defined
    return names


def is_inline(schema: str) -> bool:
    """Whether this is the schema itself, and not the name of its file."""
    return schema.lstrip().startswith("{")


def _read_schema(given: str) -> dict[str, Any]:
    with errors_about("The schema" if is_inline(given) else given):
        try:
            schema = from_json(given if is_inline(given) else text_of(Path(given)))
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


def _check_row_options(examples: list[Example]) -> None:
    """Check each distinct choice of graders, options and schema that the rows make."""
    seen = set()
    for example in examples:
        if example.graders or example.grader_options or example.response_schema:
            options = example.grader_options
            if example.response_schema:
                options = {"schema": example.response_schema} | options
            if (choice := sorted_json((example.graders, options))) not in seen:
                seen.add(choice)
                with errors_about(f"line {example.line}"):
                    grading.check_options(example.graders or grading.GRADERS, options)


def _column_notes(columns: Columns, source: Source) -> list[str]:
    notes = []
    if not source.input and columns.input != ["input"]:
        notes.append(f"Input column: {columns.input[0]} (set with --input).")
    if not source.expected and columns.expected not in ([], ["expected"]):
        notes.append(f"Gold column: {columns.expected[0]} (set with --expected).")
    if columns.unused:
        notes.append(f"Unused columns, never sent to the model: {', '.join(columns.unused[:20])}.")
    return notes
