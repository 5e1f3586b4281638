"""Documents to convert, extract from, repair, patch and merge. The gold is worked out on data."""

import copy
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from promptlift.data.generators import formats
from promptlift.data.generators.templates import ROWS_PER_TEMPLATE, Row, read_material, shuffled
from promptlift.grading.values import as_json

Record = dict[str, Any]


@dataclass
class Case:
    """The makings of one row: a table of records, or a nested settings document."""

    name: str
    data: Any
    spare: Any
    """Other values of the same shape, for patches and merges."""
    source: str
    target: str
    seed: str
    draws: Iterator[int] = field(default_factory=itertools.count)

    @property
    def is_table(self) -> bool:
        return isinstance(self.data, list)

    def mixed(self, values: Any) -> list[Any]:
        return shuffled(list(values), f"{self.seed} {next(self.draws)}")

    def shown(self, data: Any) -> str:
        return formats.fenced(formats.write(data, self.source, self.name), self.source)

    def form(self, data: Any) -> str:
        """The layout of the answer, where the input does not show it."""
        if self.is_table:
            return formats.table_layout(data[0], self.target, self.name)
        return f"{formats.NAMES[self.target]}, with the same keys, nesting and types"


def convert(case: Case) -> tuple[str, Any]:
    return f"Convert this to {case.form(case.data)}.\n\n{case.shown(case.data)}", case.data


def extract(case: Case) -> tuple[str, Any]:
    if case.is_table:
        _, text, _, number, _ = case.data[0]
        limit = sorted(record[number] for record in case.data)[-3]
        kept = [record for record in case.data if record[number] > limit]
        result: Any = [{key: record[key] for key in ("id", text)} for record in kept]
        ask = f"the records whose {number} is above {limit}, in order, with only id and {text}"
    else:
        keys = case.mixed(case.data)[:2]
        result = {key: case.data[key] for key in keys}
        ask = f"the top-level keys {keys[0]} and {keys[1]}, with all that is under them"
    return f"Extract {ask}. Write {case.form(result)}.\n\n{case.shown(case.data)}", result


def repair(case: Case) -> tuple[str, Any]:
    sound = formats.write(case.data, case.source, case.name)
    broken = case.mixed(formats.damaged(sound, case.source))[0]
    ask = f"This {case.source.upper()} is malformed. Repair its syntax and keep all of its data."
    return f"{ask}\n\n{formats.fenced(broken, case.source)}", case.data


def patch(case: Case) -> tuple[str, Any]:
    result = copy.deepcopy(case.data)
    if case.is_table:
        changed, toggled, removed = case.mixed(result)[:3]
        _, _, _, number, flag = changed
        changed[number], toggled[flag] = case.spare[0][number], not toggled[flag]
        result.remove(removed)
        steps = [
            f"Set {number} of {changed['id']} to {changed[number]}.",
            f"Remove the record {removed['id']}.",
            f"Switch {flag} of {toggled['id']} to its opposite.",
        ]
    else:
        (top, key), (other, gone) = case.mixed(_leaves(case.spare, within=result))[:2]
        result[top][key] = case.spare[top][key]
        del result[other][gone]
        steps = [f"Set {top}.{key} to {as_json(result[top][key])}.", f"Remove {other}.{gone}."]
    listed = "\n".join(f"- {step}" for step in steps)
    ask = f"Apply these changes, and give the whole {case.source.upper()} document back."
    return f"{ask}\n{listed}\n\n{case.shown(case.data)}", result


def merge(case: Case) -> tuple[str, Any]:
    second: Any
    if case.is_table:
        first = case.data[:3]
        second = case.mixed([case.spare[0] | {"id": case.mixed(first)[0]["id"]}, case.spare[1]])
        result: Any = list({record["id"]: record for record in first + second}.values())
        rule = "A record of the second replaces the one with its id, in place. New ones go last."
    else:
        first, second = case.data, {}
        for top, key in case.mixed(_leaves(case.spare, within=case.spare))[:3]:
            second.setdefault(top, {})[key] = case.spare[top][key]
        result = {top: first.get(top, {}) | second.get(top, {}) for top in first | second}
        rule = "Merge objects key by key. Any other value of the second, a list too, replaces."
    ask = f"Merge these two documents into one {case.source.upper()} document. {rule}"
    return f"{ask}\n\n{case.shown(first)}\n\n{case.shown(second)}", result


def _leaves(settings: Record, within: Record) -> list[tuple[str, str]]:
    return [(top, key) for top in settings for key in settings[top] if key in within.get(top, {})]


OPERATIONS: list[Callable[[Case], tuple[str, Any]]] = [convert, extract, repair, patch, merge]


def rows(name: str) -> Iterator[Row]:
    subjects = read_material(name).items()
    for at, ((subject, material), operation) in enumerate(itertools.product(subjects, OPERATIONS)):
        group = f"{name}-{subject}-{operation.__name__}"
        is_table = "fields" in material
        usable = list(formats.NAMES) if is_table else ["json", "yaml"]
        for turn in range(ROWS_PER_TEMPLATE):
            seed = f"{group} {turn}"
            source = target = usable[(at + turn) % len(usable)]
            if operation in (convert, extract):
                target = shuffled([other for other in usable if other != source], seed)[0]
            data, spare = _table(material, seed) if is_table else _settings(material, group, turn)
            text, result = operation(Case(subject, data, spare, source, target, seed))
            yield {
                "input": text,
                "expected": formats.write(result, target, subject),
                "group": group,
                "tags": [operation.__name__, target, "table" if is_table else "nested"],
                "grader_options": {"document_format": target},
            }


def _table(material: Record, seed: str) -> tuple[list[Record], list[Record]]:
    """Four records, and two more. Each has an id, two texts, a number and a flag."""
    text, category, number, flag = material["fields"]
    columns = {
        "id": [f"{material['prefix']}{n}" for n in range(10, 100)],
        text: material["texts"],
        category: material["categories"] * 2,
        number: list(range(*material["range"])),
        flag: [True, False] * 3,
    }
    mixed = {key: shuffled(values, seed + key) for key, values in columns.items()}
    records = [{key: values[n] for key, values in mixed.items()} for n in range(6)]
    return records[:4], records[4:]


def _settings(material: Record, group: str, turn: int) -> tuple[Record, Record]:
    """A document with one of the three choices for each value, and one with the next choices."""

    def chosen(step: int) -> Record:
        return {
            top: {key: shuffled(choices, group + key)[step % 3] for key, choices in keys.items()}
            for top, keys in material.items()
        }

    data = chosen(turn)
    top, key = shuffled(_leaves(data, within=data), f"{group} {turn}")[0]
    del data[top][key]  # So that a merge may add a key as well as replace one.
    return data, chosen(turn + 1)
