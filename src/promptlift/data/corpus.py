"""A corpus's records, from the Hugging Face Hub or from a folder laid out like it."""

import os
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from promptlift.data import conll
from promptlift.data.presets import Hub, Record
from promptlift.data.readers import READERS, read_table, text_of
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.phrasing import clip

MAX_RECORDS = 200_000
"""A sample is drawn from at most this many, so that a huge corpus is never fetched whole."""
USUAL_SPLITS = ("test", "validation", "train")


@dataclass
class Corpus:
    records: list[Record]
    split: str
    licence: str | None = None
    paper: str | None = None


def from_folder(folder: Path, name: str, hub: Hub, config: str | None) -> Corpus:
    """Read `SPLIT.jsonl`, or the Hub's own files, from the corpus's folder or its parent."""
    places = (folder / name, folder / hub.id, folder / Path(hub.id).name, folder)
    root = next((place for place in places if place.is_dir()), None)
    if root is None:
        raise PromptliftError(f"{folder} is not a folder. Give --from the folder of the corpus.")
    if hub.config and (root / hub.config).is_dir():
        root /= hub.config
    elif config:
        raise PromptliftError(f"{root} has no folder {config!r}. Add it, or leave out --config.")
    for split in [hub.split] if hub.split else USUAL_SPLITS:
        if files := _split_files(root, split, hub):
            return Corpus([record for file in files for record in _read(file, hub)], split)
    raise PromptliftError(
        f"{root} has no file for the split {hub.split or ' or '.join(USUAL_SPLITS)}, such as "
        f"{hub.split or 'test'}.jsonl. Check --from, or choose another with --split."
    )


def _split_files(root: Path, split: str, hub: Hub) -> list[Path]:
    """The shards of a split, in one format."""
    if (raw := hub.conll_files.get(split)) and (root / raw).is_file():
        return [root / raw]
    shard = re.compile(rf"{re.escape(split)}(-\d+-of-\d+.*)?")
    files = sorted(
        path
        for path in (*root.glob("*"), *root.glob("data/*"))
        if path.suffix in READERS and shard.fullmatch(path.stem)
    )
    return [path for path in files if path.suffix == files[0].suffix]


def _read(path: Path, hub: Hub) -> list[Record]:
    with errors_about(path):
        if hub.conll_files and path.suffix == ".conll":
            sentences = conll.sentences(text_of(path))
            return [{"tokens": tokens, "ner_tags": tags} for _, tokens, tags in sentences]
        return [record for _, record in read_table(path).rows]


def from_hub(hub: Hub) -> Corpus:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # In case it was imported earlier.
    if hub.conll_files and hub.split not in hub.conll_files:
        raise PromptliftError(f"{hub.id} has the splits {', '.join(hub.conll_files)}. Choose one.")
    try:
        tags = huggingface_hub.dataset_info(hub.id, revision=hub.revision, timeout=10).tags or []
        if hub.conll_files and hub.split:
            file = huggingface_hub.hf_hub_download(
                hub.id, hub.conll_files[hub.split], repo_type="dataset", revision=hub.revision
            )
            return Corpus(_read(Path(file), hub), hub.split)
        records, split = _stream(hub)
    except Exception as error:  # The Hub's clients share no base class for what can go wrong.
        cause = clip(str(error), 200) or type(error).__name__
        raise PromptliftError(
            f"Cannot fetch {hub.id} from the Hugging Face Hub ({cause}). Check the name and the "
            f"connection, or read a copy on disk with: promptlift import-hf {hub.id} --from DIR"
        ) from None
    licence = ", ".join(tag.removeprefix("license:") for tag in tags if tag.startswith("license:"))
    paper = ", ".join(tag.replace("arxiv", "arXiv") for tag in tags if tag.startswith("arxiv:"))
    return Corpus(records, split, licence or None, paper or None)


def _stream(hub: Hub) -> tuple[list[Record], str]:
    """A split's records through `datasets`, with class numbers turned into their names."""
    import datasets

    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    splits = datasets.load_dataset(hub.id, hub.config, revision=hub.revision, streaming=True)
    split = hub.split or next(name for name in (*USUAL_SPLITS, *splits) if name in splits)
    if split not in splits:
        raise PromptliftError(f"its splits are {', '.join(splits)}, not {split}")
    classes: dict[str, Any] = {
        column: dict(enumerate(feature.names))
        for column, feature in (splits[split].features or {}).items()
        if isinstance(feature, datasets.ClassLabel)
    }
    records = [
        record | {column: names.get(record[column]) for column, names in classes.items()}
        for record in islice(splits[split].decode(False), MAX_RECORDS)
    ]
    return to_jsonable_python(records, bytes_mode="base64"), split
