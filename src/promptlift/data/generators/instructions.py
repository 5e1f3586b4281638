"""Simple requests under formal constraints. Each reference reply is built to keep its row's."""

import re
from collections.abc import Iterator
from typing import Any

from promptlift.data.generators.templates import Row, read_material, shuffled
from promptlift.grading.graders.constraints import count_words
from promptlift.text import fold, occurs, spans

ROWS_PER_REQUEST = 4
LAYOUTS = {"bullets", "numbered", "paragraphs", "sentences"}
# No row has two constraints from one of these sets: they clash, or blur what is to be counted.
EXCLUSIVE = [
    LAYOUTS,
    {"lower_case", "upper_case"},
    {"max_words", "min_words"},
    {"title", "starts_with", "quoted"},
    {"ends_with", "last_line_starts", "quoted"},
    {"starts_with", "quoted", "bullets", "numbered"},
    {"title", "last_line_starts", "paragraphs", "sentences"},
    {"ends_with", "sentences"},
]


def rows(name: str) -> Iterator[Row]:
    material = read_material(name)
    for number, (request, answer, topic) in enumerate(material["requests"], start=1):
        group = f"{name}-{number:03}"
        for turn in range(ROWS_PER_REQUEST):
            seed = f"{group} {turn}"
            kinds = _kinds(list(material["wordings"]), 3 + turn, seed)
            constraints, reply = _constrained(kinds, request, answer, material["values"], seed)
            rules = [
                shuffled(material["wordings"][kind], seed + kind)[0].format(_shown(value))
                for kind, value in constraints.items()
            ]
            text = _layout_request(request, rules, seed)
            # A word that the request supplies is no sign of having answered it.
            unsaid = [w for w in topic.split() if not any(spans(w, fold(text), prefix=True))]
            yield {
                "input": text,
                "expected": reply,
                "group": group,
                "tags": [f"{len(kinds)}-constraints", *sorted(kinds)],
                "grader_options": {"constraints": constraints, "topic": unsaid},
            }


def _kinds(choices: list[str], count: int, seed: str) -> list[str]:
    kinds: list[str] = []
    for kind in shuffled(choices, seed):
        if not any(kind in rivals and rivals.intersection(kinds) for rivals in EXCLUSIVE):
            kinds.append(kind)
    return kinds[:count]


def _constrained(
    kinds: list[str], request: str, answer: str, choices: dict[str, list[Any]], seed: str
) -> tuple[dict[str, Any], str]:
    """A value for each kind of constraint, and the answer reshaped to keep them all."""
    case = str.lower if "lower_case" in kinds else str.upper if "upper_case" in kinds else str
    values = {kind: shuffled(choices.get(kind, [True]), seed + kind)[0] for kind in kinds}
    values = {kind: case(v) if isinstance(v, str) else v for kind, v in values.items()}
    reply = case(_reply(re.split(r"(?<=\.) ", answer), values))
    words = count_words(reply)
    used = [w for w in re.findall(r"[a-z]{5,}", answer) if occurs(w, reply) and w not in request]
    tempting = [*choices["excludes"], *re.findall(r"\b[a-z]{6,}", request)]
    measured = {
        "max_words": (words // 5 + 2) * 5,
        "min_words": words // 5 * 5,
        "includes": shuffled(sorted(set(used)), seed)[:2],
        "excludes": shuffled([word for word in tempting if not occurs(word, reply)], seed)[:2],
    }
    return {kind: measured.get(kind, value) for kind, value in values.items()}, reply


def _reply(sentences: list[str], values: dict[str, Any]) -> str:
    layout = next((kind for kind in values if kind in LAYOUTS), "")
    parts = sentences[: values.get(layout)]
    for at in range(values.get("min_bold", 0)):
        parts[at] = re.sub(r"(\w+)\.$", r"**\1**.", parts[at])
    if "starts_with" in values:
        parts[0] = f"{values['starts_with']} {parts[0][0].lower()}{parts[0][1:]}"
    if layout in ("bullets", "numbered"):
        markers = ("-" if layout == "bullets" else f"{n}." for n in range(1, len(parts) + 1))
        text = "\n".join(f"{marker} {part}" for marker, part in zip(markers, parts, strict=True))
    else:
        text = ("\n\n" if layout == "paragraphs" else " ").join(parts)
    if "ends_with" in values:
        text += ("\n" if layout in ("bullets", "numbered") else " ") + values["ends_with"]
    if "last_line_starts" in values:
        text += f"\n{values['last_line_starts']} Ask if you want more detail."
    if "title" in values:
        text = f"# A short answer\n{text}"
    return f'"{text}"' if "quoted" in values else text


def _shown(value: Any) -> str:
    return " and ".join(f'"{word}"' for word in value) if isinstance(value, list) else str(value)


def _layout_request(request: str, rules: list[str], seed: str) -> str:
    running, listed = " ".join(rules), "\n".join(f"- {rule}" for rule in rules)
    layouts = [f"{request} {running}", f"{request}\n\nRules:\n{listed}", f"{running}\n\n{request}"]
    return shuffled(layouts, f"{seed} layout")[0]
