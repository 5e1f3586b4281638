"""Extraction as labelling. Standard library only: exports carry this source.

Code spots the phrases of an input that look like the train gold. The model is then held to a
schema that has those phrases as its keys, and only has to say what each one is.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
TOKEN = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|\S"
MOST_PHRASES = 64


def shape(word: str) -> str:
    """`McCoy-2` has the shape `AaAa-0`."""
    kinds = (
        "A" if c.isupper() else "0" if c.isdigit() else "a" if c.isalpha() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))


def describe(text: str) -> list[tuple[re.Match[str], list[str]]]:
    """Each token of the text, with the traits by which it is spotted."""
    tokens = list(re.finditer(TOKEN, text))
    words = ["", ".", *(token[0] for token in tokens), "", ""]
    shapes = [shape(word) for word in words]
    described = []
    for at, token in enumerate(tokens, 2):
        before, word, after = (each.casefold() for each in words[at - 1 : at + 2])
        own, is_joined = shapes[at], text[token.start() - 1 : token.start()].strip() != ""
        traits = [
            "any",
            f"word {word}",
            f"shape {own}",
            f"{own} ending {word[-2:]}",
            f"{own} ending {word[-3:]}",
            f"{own} after {before}",
            f"{own} before {after}",
            f"{own} after shape {shapes[at - 1]} {is_joined}",
            f"{own} before shape {shapes[at + 1]}",
            f"shapes {' '.join(shapes[at - 1 : at + 2])}",
            f"{word} between {shapes[at - 1]} {shapes[at + 1]}",
            f"{own} before shapes {shapes[at + 1]} {shapes[at + 2]}",
        ]
        described.append((token, traits))
    return described


def spot(text: str, weights: Mapping[str, float]) -> list[str]:
    """The longest runs of tokens whose traits weigh above zero, each once."""
    described = describe(text)
    marks = "".join(
        "x" if sum(weights.get(trait, 0) for trait in traits) > 0 else " "
        for _, traits in described
    )
    runs = (
        text[described[run.start()][0].start() : described[run.end() - 1][0].end()]
        for run in re.finditer("x+", marks)
    )
    return [phrase for phrase in dict.fromkeys(runs) if re.search(r"\w", phrase)][:MOST_PHRASES]


def labelling_schema(text: str, spans: Mapping[str, Any]) -> dict[str, Any]:
    phrases = spot(text, spans["weights"])
    label = {"type": "string", "enum": [*spans["fields"], spans["other"]]}
    return {
        "type": "object",
        "properties": dict.fromkeys(phrases, label),
        "required": phrases,
        "additionalProperties": False,
    }


def labels_to_answer(reply: str, spans: Mapping[str, Any]) -> str:
    """A reply that labels phrases, in the task's own form. Any other reply is left as it is."""
    try:
        labels = json.loads(reply)
    except (ValueError, RecursionError):
        return reply
    if not isinstance(labels, dict) or not all(isinstance(each, str) for each in labels.values()):
        return reply
    found = {field: [key for key in labels if labels[key] == field] for field in spans["fields"]}
    return json.dumps(found, ensure_ascii=False)
