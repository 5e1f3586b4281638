import json

import pytest

from promptlift.data import AmbiguousData, load_dataset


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


@pytest.fixture
def doubt(load):
    """The options of each choice that is offered for a file that can be read in several ways."""

    def doubt(content, name="rows.jsonl", **options):
        with pytest.raises(AmbiguousData) as raised:
            load(content, name, **options)
        assert all(choice.flags in str(raised.value) for choice in raised.value.choices)
        return [choice.options for choice in raised.value.choices]

    return doubt
