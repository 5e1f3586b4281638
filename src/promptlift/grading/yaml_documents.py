"""Reads a reply as block-style YAML, typed as in version 1.2: `no` and `2024-05-01` are text."""

import re
from typing import Any

import yaml

from promptlift.grading.documents import TOO_DEEP, mapping
from promptlift.grading.jsontext import MAX_DEPTH

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?")


def load_yaml(text: str) -> Any:
    try:
        return _value(_root(text))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None


def _root(text: str) -> yaml.Node:
    depth = 0
    # Events come one by one, so a bomb is refused before any of it is built.
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        if isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None):
            raise ValueError("aliases and tags are not allowed")
    root = yaml.compose(text, yaml.CBaseLoader)
    if not isinstance(root, yaml.CollectionNode) or (root.flow_style and root.value):
        # JSON is YAML too, so without this a copy would pass for a conversion.
        raise ValueError("it is not a mapping or list in block style")
    return root


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _plain_scalar(node.value)
    if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
        raise ValueError("a key is not text")
    return mapping((key.value, _value(value)) for key, value in node.value)


def _plain_scalar(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)
