"""Rebuild the rows of the named bundled datasets, or of all."""

import sys

from promptlift.data.generators import GENERATORS, build
from promptlift.paths import bundled

names = sys.argv[1:] or list(GENERATORS)
if unknown := [name for name in names if name not in GENERATORS]:
    print(f"No generator for {unknown[0]}. Choose from: {', '.join(GENERATORS)}.", file=sys.stderr)
    sys.exit(2)

for name in names:
    path = bundled("datasets") / f"{name}.jsonl"
    path.write_bytes(build(name))
    print(path)
