"""CPU time and peak memory to load, split, hash and check a dataset, by kind and size.

Run from the checkout: .venv/bin/python benchmarks/loading.py [ROWS ...]
"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

FILES = ("labels.csv", "labels.xlsx", "numbers.parquet", "entities.jsonl", "answers.jsonl")
WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("a", "ee", "ou") for c in ("n", "rk", "st")]


def rows(kind: str, count: int) -> Iterator[dict]:
    """Inputs of about 150 characters. All gold but the labels differs from row to row."""
    draw = random.Random(0)
    for number in range(count):
        words = draw.choices(WORDS, k=30)
        gold = {
            "labels": draw.choice(["billing", "technical", "shipping", "account"]),
            "numbers": number * 7,
            "entities": {"people": [" ".join(words[:2]), words[9]], "places": [words[20]]},
            "answers": " ".join(words[5:12]),
        }
        yield {"input": " ".join(words), "expected": gold[kind]}


def write(path: Path, count: int) -> None:
    records = rows(path.stem, count)
    if path.suffix == ".jsonl":
        with path.open("w") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, ["input", "expected"])
            writer.writeheader()
            writer.writerows(records)
    elif path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(["input", "expected"])
        for record in records:
            sheet.append(list(record.values()))
        book.save(path)
    else:
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(records)), path)


def measure(path: str) -> None:
    from promptlift.data import load_dataset

    start = time.process_time()
    dataset = load_dataset(path)
    loaded = time.process_time()
    dataset.summary()
    checked = time.process_time()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"| {Path(path).name} | {len(dataset):,} | {loaded - start:.2f} | "
        f"{checked - loaded:.2f} | {megabytes:.0f} |"
    )


def main(sizes: list[str]) -> None:
    print("| File | Rows | Load (s) | Check (s) | Peak (MB) |\n|---|--:|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            for size in sizes:
                # Fresh processes, so that writing a file does not count towards the peak.
                path = f"{folder}/{name}"
                subprocess.run([sys.executable, __file__, "write", path, size], check=True)
                subprocess.run([sys.executable, __file__, "measure", path], check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", path, size]:
            write(Path(path), int(size))
        case ["measure", path]:
            measure(path)
        case sizes:
            main(sizes or ["2000", "10000", "100000"])
