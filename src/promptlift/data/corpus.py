"""A corpus's records, from the Hugging Face Hub or from a folder laid out like it."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from promptlift.data import conll
from promptlift.data.presets import USUAL_SPLITS, Hub, hides_gold
from promptlift.data.read_options import ReadOptions
from promptlift.data.readers import READERS, read_table, text_of
from promptlift.data.table import Record
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.phrasing import clip

NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}


@dataclass
class Corpus:
    records: list[Record]
    split: str
    licence: str | None = None
    paper: str | None = None


def from_folder(folder: Path, name: str, hub: Hub, config: str | None, golds: list[str]) -> Corpus:
    """Read `SPLIT.jsonl`, or the Hub's own files, from the corpus's folder or its parent."""
    places = (folder / name, folder / hub.id, folder / Path(hub.id).name, folder)
    root = next((place for place in places if place.is_dir()), None)
    if root is None:
        raise PromptliftError(f"{folder} is not a folder. Give --from the folder of the corpus.")
    if hub.config and (root / hub.config).is_dir():
        root /= hub.config
    elif config:
        raise PromptliftError(f"{root} has no folder {config!r}. Add it, or leave out --config.")
    found = None
    for split in [hub.split] if hub.split else USUAL_SPLITS:
        if files := _split_files(root, split, hub):
            found = Corpus([record for file in files for record in _read(file, hub)], split)
            if not hides_gold(found.records, golds):
                break
    if found:
        return found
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
        return [record for _, record in read_table(path, ReadOptions()).rows]


def from_hub(hub: Hub, golds: list[str]) -> Corpus:
    if hub.conll_files and hub.split not in hub.conll_files:
        raise PromptliftError(f"{hub.id} has the splits {', '.join(hub.conll_files)}. Choose one.")
    with TemporaryDirectory() as folder:
        answer = _fetch(hub, golds, folder)
        if "error" in answer:
            raise PromptliftError(
                f"Cannot fetch {hub.id} from the Hugging Face Hub ({clip(answer['error'], 200)}). "
                "Check the name and the connection, or read a copy on disk with: "
                f"promptlift import-hf {hub.id} --from DIR"
            )
        records = _read(Path(answer["file"]), hub)
    tags = answer["tags"]
    licence = ", ".join(tag.removeprefix("license:") for tag in tags if tag.startswith("license:"))
    paper = ", ".join(tag.replace("arxiv", "arXiv") for tag in tags if tag.startswith("arxiv:"))
    return Corpus(records, answer["split"], licence or None, paper or None)


def _fetch(hub: Hub, golds: list[str], folder: str) -> dict[str, Any]:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "promptlift.data.fetching"],
        input=json.dumps({"hub": hub.model_dump(), "golds": golds, "folder": folder}),
        env=os.environ | NO_TELEMETRY | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        capture_output=True,
        text=True,
        errors="replace",
    )
    answer = Path(folder, "answer.json")
    return json.loads(answer.read_text()) if answer.exists() else {"error": done.stderr[-200:]}
