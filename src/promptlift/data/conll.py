"""Tagged tokens into sentences, with the entities cut from them word for word."""

import re
from collections.abc import Iterator, Sequence

from promptlift.data.table import Row
from promptlift.errors import PromptliftError

TAG = re.compile(r"(?:([BIESLU])[-_])?(.+)")
COMMENT = re.compile(r"#\s+(?:id|sent_id|newdoc|newpar|text)\b|#\s*[\w.]+\s*=|-DOCSTART-")

MAX_TYPES = 100

Sentence = tuple[int, list[str], list[str]]


def sentences(text: str) -> Iterator[Sentence]:
    """The first line, tokens and tags of each sentence. The tag is the last column."""
    start, tokens, tags = 0, list[str](), list[str]()
    for number, line in enumerate([*text.split("\n"), ""], 1):
        fields = line.split("\t") if "\t" in line.strip() else line.split()
        fields = [field.strip() for field in fields if field.strip()]
        if not fields:
            if tokens:
                yield start, tokens, tags
            tokens, tags = [], []
        elif COMMENT.match(line) or (line.startswith("#") and not _is_tag(fields[-1])):
            continue
        elif len(fields) == 1:
            raise PromptliftError(f"line {number} has no tag. Write each token, then its tag.")
        else:
            start = start if tokens else number
            numbered = len(fields) > 2 and fields[0] == str(len(tokens) + 1) and _counts(text)
            tokens.append(fields[numbered])
            tags.append(fields[-1])


def _is_tag(field: str) -> bool:
    return field == "O" or re.match(r"[BIESLU]-", field) is not None


def _counts(text: str) -> bool:
    """Whether the first column numbers the tokens."""
    return re.search(r"^1[ \t].*\n2[ \t].*\n3[ \t]", text[:5000], re.MULTILINE) is not None


def tagged_entities(tokens: Sequence[str], tags: Sequence[str]) -> list[tuple[str, str]]:
    """Each entity's type and words, under IO, BIO, BIOES or BILOU tagging."""
    found: list[tuple[str, str]] = []
    open_type = None
    for token, tag in zip(tokens, tags, strict=True):
        match = TAG.fullmatch(tag) if tag != "O" else None
        if not match:
            open_type = None
            continue
        position, kind = match.groups()
        if kind == open_type and position not in ("B", "S", "U"):
            found[-1] = kind, f"{found[-1][1]} {token}"
        else:
            found.append((kind, token))
        open_type = None if position in ("E", "L", "S", "U") else kind
    return found


def entities(found: list[tuple[str, str]], fields: dict[str, list[str]]) -> dict[str, list[str]]:
    """The distinct entities of each field, given the types that belong to it."""
    return {
        field: list(dict.fromkeys(words for kind, words in found if kind in kinds))
        for field, kinds in fields.items()
    }


def examples(text: str) -> Iterator[Row]:
    """Rows whose gold has a list for every entity type in the file."""
    rows = [
        (line, " ".join(tokens), tagged_entities(tokens, tags))
        for line, tokens, tags in sentences(text)
    ]
    kinds = sorted({kind for _, _, found in rows for kind, _ in found})
    if len(kinds) > MAX_TYPES:
        raise PromptliftError(
            f"its last column has {len(kinds):,} entity types, over the limit of {MAX_TYPES}. "
            "Put each token first on its line and its tag last."
        )
    fields = {kind: [kind] for kind in kinds}
    for line, sentence, found in rows:
        yield line, {"input": sentence, "expected": entities(found, fields)}
