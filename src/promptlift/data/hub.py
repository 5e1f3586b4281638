"""Importing a sample of a public corpus as a dataset with a name."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from promptlift import paths
from promptlift.data import corpus
from promptlift.data.catalog import imported_folder
from promptlift.data.columns import choose_columns
from promptlift.data.dataset import Dataset
from promptlift.data.example import digest, folded_text, sorted_json, to_json
from promptlift.data.presets import CONVERTERS, Hub, hides_gold
from promptlift.data.read_options import ReadOptions
from promptlift.data.source import load_dataset
from promptlift.data.table import Record, lookup, table_of
from promptlift.data.taskfile import TaskFile, read_task_file
from promptlift.errors import PromptliftError
from promptlift.files import errors_about, write_whole
from promptlift.yaml_files import to_yaml

MAX_EMPTY_SHARE = 0.15
"""Enough empty answers to catch a prompt that invents entities, too few to reward silence."""


def import_hf(
    name: str,
    *,
    from_dir: str | Path | None = None,
    rows: int = 200,
    seed: int = 0,
    config: str | None = None,
    split: str | None = None,
    input: str | Sequence[str] = (),
    expected: str | Sequence[str] = (),
) -> Dataset:
    """Import a seeded sample of a preset, or of any dataset on the Hub, and load it.

    The sample is saved under `PROMPTLIFT_HOME`, and goes by its name from then on. Its licence
    and paper are in `about`.

    Args:
        name: A preset's name, or a dataset's id on the Hub.
        from_dir: A folder with a copy of the dataset, to read in place of the Hub.
        rows: The size of the sample.
        seed: Seeds the sample.
        config: The dataset's configuration on the Hub.
        split: Its split. By default, the first of test, validation and train that has gold.
        input: The column or columns that the model reads.
        expected: The column or columns of right answers.

    Example:
        dataset = promptlift.import_hf("gsm8k", rows=500)
    """
    if rows < 2:
        raise PromptliftError(f"Cannot import {rows} rows. Give --rows a number from 2 up.")
    columns = ReadOptions.model_validate({"input": input, "expected": expected})
    local_name, file = _find_preset(name, columns)
    preset = Hub.model_validate(file.hub)
    hub = preset.model_copy(
        update={"config": config or preset.config, "split": split or preset.split}
    )
    if from_dir is None:
        found = corpus.from_hub(hub, columns.expected)
    else:
        other_config = config if config != preset.config else None
        folder = Path(from_dir).expanduser()
        found = corpus.from_folder(folder, local_name, hub, other_config, columns.expected)
    with errors_about(name):
        if hides_gold(found.records, columns.expected):
            raise PromptliftError(
                f"its {found.split} split hides its answers. Choose another with --split."
            )
        if hub.converter:
            drawn = _draw_halves(_convert(found.records, hub), rows, seed)
        else:
            drawn = _shuffled(_select(found.records, columns, file), seed)[:rows]
    _describe(file, found, f"{len(drawn):,} of {len(found.records):,} rows, seed {seed}")
    _write(local_name, file, drawn)
    return load_dataset(local_name)


def _find_preset(wanted: str, options: ReadOptions) -> tuple[str, TaskFile]:
    """The name to import under, and the preset for it or a blank one."""
    bundled = {path.stem: read_task_file(path) for path in paths.bundled("datasets").glob("*.yaml")}
    hub_id = wanted
    for name, file in bundled.items():
        if file.hub and wanted in (name, file.hub["id"]):
            if not (options.input or options.expected):
                return name, file
            hub_id = file.hub["id"]
    name = re.sub(r"[^\w-]+", "-", Path(hub_id).name)
    about = {"description": f"A sample of {hub_id}.", "public": True}
    blank = TaskFile.model_validate({"hub": {"id": hub_id}, "about": about})
    return f"{name}-hub" if name in bundled else name, blank


def _convert(records: list[Record], hub: Hub) -> list[Record]:
    try:
        return [CONVERTERS[hub.converter or ""](record, hub) for record in records]
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        raise PromptliftError(
            f"the rows are not those of {hub.id} ({error!r}). Check --from and --config."
        ) from None


def _select(records: list[Record], options: ReadOptions, file: TaskFile) -> list[Record]:
    """Only what is sent and the gold, whose columns the task file then names."""
    columns = choose_columns(table_of(enumerate(records, 1), is_json=True), options)
    file.input, file.expected = columns.input, columns.expected
    kept = columns.input + columns.options + columns.expected
    kept += [columns.fields["tools"]] if "tools" in columns.fields else []
    return [{name: lookup(row, name) for name in kept} for row in records]


def _shuffled(records: list[Record], seed: int) -> list[Record]:
    return sorted(records, key=lambda record: digest(f"{seed}:{sorted_json(record)}"))


def _draw_halves(records: list[Record], size: int, seed: int) -> list[Record]:
    """Distinct inputs, dealt in turn to the two sides so that each gets half of each kind."""
    distinct = {
        folded_text(record["input"]): record for record in _shuffled(records, seed)
    }.values()
    full = [record for record in distinct if not _is_empty(record["expected"])]
    empty = [record for record in distinct if _is_empty(record["expected"])]
    empty = empty[: round(MAX_EMPTY_SHARE * min(size, len(full) / (1 - MAX_EMPTY_SHARE)))]
    drawn = full[: size - len(empty)] + empty
    return [row | {"split": "train" if at % 2 else "test"} for at, row in enumerate(drawn)]


def _is_empty(gold: Any) -> bool:
    return isinstance(gold, dict) and not any(gold.values())


def _describe(file: TaskFile, found: corpus.Corpus, size: str) -> None:
    about = file.about
    unknown = "not stated here; see the dataset's card before you share it"
    about.licence = about.licence or found.licence or unknown
    about.paper = about.paper or found.paper or "none stated"
    about.limits = [*about.limits, f"A sample of the {found.split} split: {size}."]


def _write(name: str, file: TaskFile, rows: list[Record]) -> None:
    """The task file goes last, so that an interrupted first import leaves no dataset."""
    fields = {"rows": f"{name}.jsonl", **file.model_dump(exclude={"hub"}, exclude_defaults=True)}
    texts = {
        ".jsonl": "".join(to_json(row) + "\n" for row in rows),
        ".yaml": to_yaml(fields),
    }
    paths.make_folder(imported_folder())
    for suffix, text in texts.items():
        write_whole(imported_folder() / f"{name}{suffix}", text)
