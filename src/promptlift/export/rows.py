"""The rows that a run scored, as it stored them, whatever has become of their files."""

from dataclasses import replace
from typing import Any

from promptlift.data import Dataset, Example
from promptlift.data.chat import labelled
from promptlift.data.images import Image, ImageReader
from promptlift.models.messages import images_of
from promptlift.records.replies import StoredCall
from promptlift.records.run import Run
from promptlift.records.store import Store


def scored_rows(run: Run) -> Dataset:
    with Store(reveal=True) as store:
        rows = store.examples(run.run_id)
        for position, row in enumerate(rows):
            if row.rich_values:
                sent = sent_images(store, run, position)
                row.rich_values = {n: with_images(v, sent) for n, v in row.rich_values.items()}
    return Dataset(run.dataset.name, run.dataset.task, with_inputs(rows))


def first_calls(run: Run, arm: int) -> list[StoredCall]:
    with Store(reveal=True) as store:
        return [store.outcomes(run.run_id, arm, at)[0].calls[0] for at in range(run.n)]


def sent_images(store: Store, run: Run, position: int) -> dict[str, str]:
    """The URL or the data of each image that went out for a row, by its digest."""
    outcomes = (store.outcomes(run.run_id, arm, position) for arm in range(len(run.results)))
    calls = (call for repeats in outcomes for first in repeats[:1] for call in first.calls)
    urls = {url for call in calls for message in call.messages for url in images_of(message)}
    return {ImageReader(None, private=True).read(url).digest: url for url in urls}


def with_images(value: Any, sent: dict[str, str]) -> Any:
    match value:
        case {"digest": digest, "source": source}:
            return Image(digest, sent.get(digest, source), value.get("detail"))
        case {"content": content}:
            return value | {"content": with_images(content, sent)}
        case list():
            return [with_images(each, sent) for each in value]
    return value


def with_inputs(rows: list[Example]) -> list[Example]:
    """A run of format 1 did not name its inputs, but its text of several is made of them."""
    if any(row.inputs for row in rows):
        return rows
    names = [n for n in rows[0].variables if any(f"{n}: " in row.input for row in rows)]
    inputs = [{name: row.variables.get(name, "") for name in names} for row in rows]
    named = [replace(row, inputs=own) for row, own in zip(rows, inputs, strict=True)]
    return named if names and all(labelled(row.inputs) == row.input for row in named) else rows
