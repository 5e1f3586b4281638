"""Writes a prompt with 32 demos for a dataset, as docs/cheaper.md starts from.

python benchmarks/cheaper.py banking.jsonl
python benchmarks/cheaper.py few-nerd
"""

import json
import sys
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

import promptlift

DEMOS = 32


def main(source: str) -> None:
    dataset = promptlift.load_dataset(source)
    rows = list(dataset.train)
    if labels := dataset.task.labels:
        by_label = ([row for row in rows if row.expected == label] for label in labels)
        rows = list(filter(None, chain.from_iterable(zip_longest(*by_label))))
    messages = [{"role": "system", "content": dataset.task.instruction}]
    for row in Random(0).sample(rows[:DEMOS], DEMOS):
        messages.append({"role": "user", "content": row.input})
        messages.append({"role": "assistant", "content": dataset.ideal_reply(row)})
    prompt = Path(f"{Path(source).stem}-prompt.json")
    prompt.write_text(json.dumps(messages, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
