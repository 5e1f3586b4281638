"""Gold that holds its answer inside: JSON in a cell, accepted answers, or working."""

from typing import Any

from promptlift.data import names
from promptlift.data.cells import THOUSANDS, holds_json, parse
from promptlift.data.example import digest, folded_text
from promptlift.data.inputs import cell_text
from promptlift.data.layouts.draft import Draft
from promptlift.data.objects import plain
from promptlift.data.table import is_blank, spread
from promptlift.errors import PromptliftError
from promptlift.grading.reading import closing_brace
from promptlift.grading.values import as_list, is_structured
from promptlift.text import lazy_pattern

NO_ANSWER = "unanswerable"
FINAL_LINE = lazy_pattern(r"(?:^|\s)####[ \t]*([^\n#]{1,60})\s*\Z")
BOX = lazy_pattern(r"\\(?:boxed|fbox)\s*(?:\{|([^\s${]+))")


def read_json_cells(draft: Draft) -> None:
    """Where most cells hold JSON objects or lists, parse them. One broken cell is an error."""
    sampled = (cell for name in draft.columns.expected for cell in draft.table.sample(name))
    if draft.is_as_written or not any(map(holds_json, sampled)):
        return
    for column, cells in zip(draft.columns.expected, draft.gold_cells(), strict=False):
        bracketed = [(example, cell) for example, cell in cells if holds_json(cell)]
        if len(bracketed) < sum(not is_blank(cell) for _, cell in cells) / 2:
            continue
        for example, cell in bracketed:
            if (value := parse(cell)) is None:
                raise PromptliftError(
                    f"line {example.line}: the {column!r} cell is broken JSON. "
                    "Correct its quotes and brackets."
                )
            draft.set_gold(example, column, plain(value))


def read_accepted_answers(draft: Draft) -> None:
    """SQuAD's spans, TriviaQA's aliases, and lists under a name such as `answers` or `ideal`."""
    is_named = draft.gold_name in names.ACCEPTED_ANSWERS
    if not (is_named or draft.gold_name == "answer"):
        return
    if "any_answer" not in draft.options.graders and draft.options.has_schema:
        return
    rows = draft.with_gold
    are_spans = any(_spans(row.expected) for row in rows)
    if not (are_spans or any(_aliases(row.expected) for row in rows)):
        are_lists = any(isinstance(row.expected, list) for row in rows)
        if not (is_named and are_lists and all(_is_flat(row.expected) for row in rows)):
            return
    for row in rows:
        gold = row.expected
        accepted = _spans(gold) or _aliases(gold) or (gold if _is_flat(gold) else [])
        texts = map(cell_text, as_list(accepted))
        row.expected = list(dict.fromkeys(filter(None, texts))) or (
            [NO_ANSWER] if are_spans else None
        )
    draft.hints.graders = ["any_answer"]
    draft.notes.append("Layout: accepted answers. A reply may give any one of its row's.")
    if are_spans:
        _pose_as_reading(draft)


def _is_flat(gold: Any) -> bool:
    return not any(map(is_structured, as_list(gold)))


def _spans(gold: Any) -> list[Any]:
    if isinstance(gold, dict) and "answer_start" in gold:
        return gold.get("text") or []
    if isinstance(gold, list) and all(isinstance(each, dict) for each in gold):
        return [
            each["text"]
            for each in gold
            if "text" in each and ("answer_start" in each or len(each) == 1)
        ]
    return []


def _aliases(gold: Any) -> list[Any]:
    is_listed = isinstance(gold, dict) and isinstance(gold.get("aliases"), list)
    return [gold.get("value"), *gold["aliases"]] if is_listed else []


def _pose_as_reading(draft: Draft) -> None:
    instruction = "Answer the question with the shortest phrase from the context that does so."
    if any(row.expected == [NO_ANSWER] for row in draft.examples):
        instruction += f' If the context has no answer, reply "{NO_ANSWER}".'
    draft.hints.instruction = instruction
    if "group" not in draft.columns.fields and "context" in draft.table.columns:
        # A demo would show the passage of a held-out question.
        for row in draft.examples:
            row.group = digest(folded_text(cell_text(row.columns.get("context"))))


def read_worked_answers(draft: Draft) -> None:
    """Where most golds are working that ends in `#### 33` or a box, the result is the gold."""
    rows = draft.with_gold
    if not any(_result(row.expected) for row in spread(rows)):
        return
    results = [_result(row.expected) for row in rows]
    if sum(result is not None for result in results) <= len(rows) / 2:
        return
    for row, result in zip(rows, results, strict=True):
        # Working with no marked result is no gold, and the checks report its line.
        is_bare = len(cell_text(row.expected).split()) <= 3
        row.expected = result or (row.expected if is_bare else None)
    draft.notes.append("Layout: worked answers. The gold is the result that ends the working.")


def _result(working: Any) -> str | None:
    if not isinstance(working, str):
        return None
    if "####" in working and (final := FINAL_LINE.search(working)):
        result = final[1].strip()
        return result.replace(",", "") if THOUSANDS.fullmatch(result) else result
    if "box" not in working or not (boxes := list(BOX.finditer(working))):
        return None
    if boxes[-1][1]:
        return boxes[-1][1]
    start = boxes[-1].end()
    return working[start : closing_brace(working, start, len(working)) or start].strip() or None
