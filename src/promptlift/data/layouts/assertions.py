"""promptfoo's test files, whose `__expected` columns hold assertions about a reply."""

import re
from typing import Any

from promptlift.data.inputs import cell_text
from promptlift.data.layouts.draft import Draft
from promptlift.data.names import is_assertion
from promptlift.data.table import is_blank
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.text import lazy_pattern

ASSERTION = lazy_pattern(r"(not-)?([a-z][a-z0-9-]*)(?:\([\d.]+\))?(?::(.*))?", re.DOTALL)
OF_TEXT = ("equals", "contains", "icontains", "starts-with", "regex")
OF_LISTS = ("contains-any", "contains-all", "icontains-any", "icontains-all")
OF_FORM = ("is-json", "contains-json")
OTHERS = lazy_pattern(
    r"javascript|python|ruby|fn|eval|file|grade|webhook|similar|levenshtein|bleu|gleu|meteor|cost"
    r"|latency|classifier|moderation|factuality|guardrails|pi|perplexity(-score)?|g-eval|llm-rubric"
    r"|rouge-n|word-count|finish-reason|select-best|max-score|answer-relevance|search-rubric"
    r"|(is|contains|context|model-graded|conversation|trace|tool-call)-[a-z0-9-]+"
)
UNREAD_COLUMNS = ("__prefix", "__suffix", "__threshold", "__providerOutput", "__config")


def read_assertions(draft: Draft) -> None:
    columns = [name for name in draft.table.columns if is_assertion(name)]
    if not columns or not all(map(is_assertion, draft.columns.expected)):
        return
    for name in draft.table.columns:
        if name.startswith(UNREAD_COLUMNS) and not all(map(is_blank, draft.table.cells(name))):
            raise PromptliftError(
                f"promptfoo's column {name!r} would change the result, and is not supported. "
                "Remove it."
            )
    columns = draft.columns.expected = draft.hints.gold_columns = draft.columns.expected or columns
    found = []
    for example in draft.examples:
        cells = (cell_text(example.columns.get(name)).strip() for name in columns)
        with errors_about(f"line {example.line}"):
            found.append([_assertion(cell) for cell in cells if cell])
    are_answers = all([each["type"] for each in row] in ([], ["equals"]) for row in found)
    for example, assertions in zip(draft.examples, found, strict=True):
        example.expected = assertions[0]["value"] if assertions and are_answers else None
        if assertions and not are_answers:
            example.graders = ["assertions"]
            example.grader_options = example.grader_options | {"assertions": assertions}
    if not are_answers:
        draft.notes.append("Layout: promptfoo's assertions. A reply must meet all of its row's.")


def _assertion(cell: str) -> dict[str, Any]:
    """As in promptfoo, a cell that names no kind of assertion is the answer itself."""
    match = ASSERTION.fullmatch(cell)
    negation, kind, value = match.groups("") if match else ("", "", "")
    value = value.strip()
    if kind in OF_TEXT and value:
        return {"type": negation + kind, "value": value}
    if kind in OF_LISTS and value:
        return {"type": negation + kind, "value": _listed(value)}
    if kind in OF_FORM and not value:
        return {"type": negation + kind, "value": None}
    if kind in OF_FORM or (OTHERS.fullmatch(kind) and (cell != kind or "-" in kind)):
        what = f"{kind!r} with a schema" if kind in OF_FORM else repr(kind)
        raise PromptliftError(
            f"promptfoo's assertion {what} is not supported. Use one of "
            f"{', '.join(OF_TEXT + OF_LISTS + OF_FORM)}, or remove it and give a --judge or a "
            "--grader of your own."
        )
    return {"type": "equals", "value": cell}


def _listed(value: str) -> list[str]:
    """Texts with commas between them. One that holds a comma is in quotes."""
    members = re.findall(r'\s*"([^"]*)"\s*(?:,|$)|([^,]+)', value)
    return [text for quoted, bare in members if (text := quoted or bare.strip())]
