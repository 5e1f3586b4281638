"""Fetches a split from the Hugging Face Hub, in a process of its own.

Hugging Face's libraries take their settings from the environment when they are imported. Only
in another process can their telemetry be turned off without changing the user's program.
"""

import json
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from promptlift.data.images import with_data_urls
from promptlift.data.objects import hub_records
from promptlift.data.presets import USUAL_SPLITS, Hub, hides_gold
from promptlift.data.table import MAX_BYTES, SAMPLE, Record

MAX_RECORDS = 200_000
"""A sample is drawn from at most this many, so that a huge corpus is never fetched whole."""


def fetch(hub: Hub, golds: list[str], folder: Path) -> dict[str, Any]:
    """Put a split in a file, and give the file, the split's name and the tags of its card."""
    import huggingface_hub

    tags = huggingface_hub.dataset_info(hub.id, revision=hub.revision, timeout=10).tags or []
    if hub.conll_files and hub.split:
        file = huggingface_hub.hf_hub_download(
            hub.id, hub.conll_files[hub.split], repo_type="dataset", revision=hub.revision
        )
        return {"file": file, "split": hub.split, "tags": tags}
    split, records = _stream(hub, golds)
    with (folder / "records.jsonl").open("wb") as lines:
        for record in islice(records, MAX_RECORDS):
            line = to_json(with_data_urls(record), bytes_mode="base64") + b"\n"
            if lines.tell() + len(line) > MAX_BYTES:
                break
            lines.write(line)
    return {"file": lines.name, "split": split, "tags": tags}


def _stream(hub: Hub, golds: list[str]) -> tuple[str, Iterator[Record]]:
    import datasets

    splits = datasets.load_dataset(hub.id, hub.config, revision=hub.revision, streaming=True)
    if hub.split and hub.split not in splits:
        raise LookupError(f"its splits are {', '.join(splits)}, not {hub.split}")
    usual = [name for name in USUAL_SPLITS if name in splits]
    order = [hub.split] if hub.split else usual or list(splits)
    for split in order:
        records = hub_records(splits[split].decode(False))
        head = list(islice(records, SAMPLE))
        if split == order[-1] or not hides_gold(head, golds):
            return split, chain(head, records)
    raise LookupError("it has no split")


if __name__ == "__main__":
    request = json.load(sys.stdin)
    place = Path(request["folder"])
    try:
        answer = fetch(Hub.model_validate(request["hub"]), request["golds"], place)
    except Exception as error:  # The Hub's clients share no base class for what can go wrong.
        answer = {"error": str(error) or type(error).__name__}
    (place / "answer.json").write_text(json.dumps(answer))
