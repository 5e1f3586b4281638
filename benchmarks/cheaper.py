"""Writes the rows and the prompt with 32 demos that docs/cheaper.md starts from.

    python benchmarks/cheaper.py CLINC150.jsonl banking

The file has a line for each test row of CLINC150, with `text`, `intent` and `domain`.
"""

import json
import sys
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

import promptlift

DEMOS = 32


def main(corpus: str, domain: str) -> None:
    rows = map(json.loads, Path(corpus).read_text(encoding="utf-8").splitlines())
    own = [
        {"text": row["text"], "intent": row["intent"]} for row in rows if row["domain"] == domain
    ]
    file = Path(f"{domain}.jsonl")
    file.write_text("".join(json.dumps(row) + "\n" for row in own), encoding="utf-8")
    dataset = promptlift.load_dataset(file)
    by_label = ([row for row in dataset.train if row.expected == x] for x in dataset.task.labels)
    demos = list(filter(None, chain.from_iterable(zip_longest(*by_label))))[:DEMOS]
    messages = [{"role": "system", "content": dataset.task.instruction}]
    for row in Random(0).sample(demos, DEMOS):
        messages.append({"role": "user", "content": row.input})
        messages.append({"role": "assistant", "content": dataset.ideal_reply(row)})
    Path(f"{domain}-prompt.json").write_text(json.dumps(messages, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
