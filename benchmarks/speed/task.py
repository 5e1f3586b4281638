"""The one task that every tool is given: sort a support ticket into one of four queues."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from pydoc_data.topics import topics

LABELS = ["billing", "technical", "shipping", "account"]
INSTRUCTION = f"Say which queue the ticket belongs in: {', '.join(LABELS)}."
WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("a", "ee", "ou") for c in ("n", "rk", "st")]
TICKET = re.compile(r"Ticket (\d+):")
WORDY = "wordy"
"""A model that adds a remark of its own to each answer."""
WRONG_EVERY = 5
SCORE = 1 - 1 / WRONG_EVERY


def rows(count: int) -> Iterator[dict[str, str]]:
    draw = random.Random(0)
    for number in range(count):
        text = f"Ticket {number}: {' '.join(draw.choices(WORDS, k=30))}"
        yield {"input": text, "expected": LABELS[number % len(LABELS)]}


def rows_in_english(count: int, length: int) -> Iterator[dict[str, str]]:
    """Sentences of Python's manual. A ticket has from half to one and a half times this length."""
    draw, sentences = random.Random(0), " ".join(" ".join(topics.values()).split()).split(". ")
    for number in range(count):
        text = ". ".join(draw.choices(sentences, k=2 + length // 50))
        text = f"Ticket {number}: {text[: draw.randint(length // 2, length * 3 // 2)]}"
        yield {"input": text, "expected": LABELS[number % len(LABELS)]}


def rows_file(folder: Path, count: int) -> Path:
    path = folder / f"tickets-{count}.jsonl"
    return path if path.exists() else write(path, rows(count))


def write(path: Path, records: Iterable[Mapping[str, object]]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def answer(prompt: str) -> str:
    """The label of the prompt's last ticket: wrong for one in five, so that grading is tested."""
    number = int((TICKET.findall(prompt) or [0])[-1])
    return LABELS[(number + (number % WRONG_EVERY == 0)) % len(LABELS)]
