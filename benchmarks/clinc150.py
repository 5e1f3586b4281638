"""Writes one domain of CLINC150 as a dataset of 450 rows, such as banking.jsonl.

    python benchmarks/clinc150.py CLINC150.jsonl banking

The corpus has a line for each of its test rows, with `text`, `intent` and `domain`.
"""

import json
import sys
from pathlib import Path


def main(corpus: str, domain: str) -> None:
    rows = map(json.loads, Path(corpus).read_text(encoding="utf-8").splitlines())
    own = [
        {"text": row["text"], "intent": row["intent"]} for row in rows if row["domain"] == domain
    ]
    lines = "".join(json.dumps(row) + "\n" for row in own)
    Path(f"{domain}.jsonl").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
