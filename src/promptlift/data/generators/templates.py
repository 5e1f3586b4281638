"""Fills the templates of a material file, the same way on every machine.

A material file has `pools` of values, and `templates` listed under their space-separated tags.
A template is a string, or lists and mappings of strings, in which:

- `<a|b|c>` is `a` in the template's first row, `b` in its second and `c` in its third;
- `{city}` is a value of the pool `city`, the same one throughout the row;
- `{city2}` is another value of that pool, and `{city.country}` is one field of a value.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

MATERIAL = Path(__file__).parent / "material"
ROWS_PER_TEMPLATE = 3
ALTERNATIVES = re.compile(r"<([^<>]*\|[^<>]*)>")
SLOT = re.compile(r"\{(?P<pool>[a-z_]+)(?P<nth>\d)?(?:\.(?P<field>[a-z_]+))?\}")

Row = dict[str, Any]


@dataclass
class Draft:
    """One filling of a template."""

    content: Any
    values: list[str]
    """What went into its slots."""
    turn: int
    group: str
    tags: list[str]

    def row(self, text: str, expected: Any, **grader_options: Any) -> Row:
        row = {"input": text, "expected": expected, "group": self.group, "tags": self.tags}
        return row | {"grader_options": grader_options} if grader_options else row


def read_material(name: str, loader: Any = yaml.CSafeLoader) -> Any:
    return yaml.load((MATERIAL / f"{name}.yaml").read_text(encoding="utf-8"), loader)


def drafts(name: str) -> Iterator[Draft]:
    """The fillings of each template in the material file of a set."""
    # This loader keeps every scalar a string, so that `no` and `1.50` stay as they are written.
    material = read_material(name, yaml.BaseLoader)
    pools = material.get("pools", {})
    tagged = [(tags, one) for tags, listed in material["templates"].items() for one in listed]
    for number, (tags, template) in enumerate(tagged, start=1):
        group = f"{name}-{number:03}"
        slots = list(dict.fromkeys(slot[0] for slot in SLOT.finditer(str(template))))
        for turn in range(ROWS_PER_TEMPLATE):
            content, values = fill([template, slots], pools, group, turn)
            yield Draft(content, values, turn, group, tags.split())


def fill(template: Any, pools: dict[str, list[Any]], seed: str, turn: int) -> Any:
    """The template as it stands in its row number `turn`, counted from 0."""
    if isinstance(template, dict):
        return {key: fill(part, pools, seed, turn) for key, part in template.items()}
    if isinstance(template, list):
        return [fill(part, pools, seed, turn) for part in template]

    def alternative(match: re.Match[str]) -> str:
        choices = match[1].split("|")
        return choices[turn % len(choices)]

    def value(slot: re.Match[str]) -> str:
        pool = shuffled(pools[slot["pool"]], f"{seed} {slot['pool']}")
        drawn = pool[(turn + ROWS_PER_TEMPLATE * (int(slot["nth"] or 1) - 1)) % len(pool)]
        return drawn[slot["field"]] if slot["field"] else drawn

    return SLOT.sub(value, ALTERNATIVES.sub(alternative, template))


def shuffled(values: list[Any], seed: str) -> list[Any]:
    # Python promises the same sequence across versions for random(), but not for shuffle().
    generator = random.Random(seed)
    return sorted(values, key=lambda _: generator.random())
