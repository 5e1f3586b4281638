"""YAML as people write it: a date stays as typed, and a prompt reads as it is sent."""

import re
from typing import Any

import yaml

from promptlift.errors import PromptliftError

LARGE = 50_000
"""Characters. Python's own writer takes seconds for a megabyte."""


class Loader(yaml.CSafeLoader):
    """Keeps a date as typed, since JSON, in which it is sent and stored, has none."""


Loader.yaml_constructors = {
    **Loader.yaml_constructors,
    "tag:yaml.org,2002:timestamp": Loader.construct_yaml_str,
}


def load(text: str) -> Any:
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise PromptliftError(f"it is not valid YAML: {' '.join(str(error).split())}") from None


def load_as_typed(text: str) -> Any:
    """With every value as text, where `load` makes `no` a boolean and `007` a number."""
    return yaml.load(text, yaml.CBaseLoader)


class BlockRepresenter(yaml.representer.SafeRepresenter):
    """Writes a text of several lines as a block."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only double quotes keep Unicode's other line breaks as they are.
        style = '"' if set(text) & set("\x85\u2028\u2029") else "|" if "\n" in text else None
        if re.fullmatch(r"[-+.]*\d[\w.+-]*", text):
            style = "'"  # Newer readers of YAML take `09` and `1e3` for numbers.
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


BlockRepresenter.add_representer(str, BlockRepresenter.represent_text)


class Dumper(BlockRepresenter, yaml.SafeDumper):
    pass


class QuickDumper(BlockRepresenter, yaml.CSafeDumper):
    """For a large pool of demos. It escapes emoji, so it is not for what people will read."""


def dump(value: Any) -> str:
    dumper = QuickDumper if len(ascii(value)) > LARGE else Dumper
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=100)
