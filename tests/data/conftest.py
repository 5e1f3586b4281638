import json

import pytest

from promptlift.data import load_dataset


@pytest.fixture
def load(tmp_path):
    """Load rows, text or bytes as a user's file."""

    def load(content, name="rows.jsonl", **options):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(path, **options)

    return load
