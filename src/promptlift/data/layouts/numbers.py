"""Numbers that are written with a decimal comma."""

import re

from promptlift.data.layouts.draft import Draft
from promptlift.text import lazy_pattern

DECIMAL_COMMA = lazy_pattern(r"-?[\d.\s]*\d,(\d\d?|\d{4,})|-?(0|\d{4,}|\d{1,3}([.\s]\d{3})+),\d{3}")
DECIMAL_POINT = lazy_pattern(r"-?[\d,\s]*\d\.(\d\d?|\d{4,})|-?0\.\d{3}|-?\d{1,3}(,\d{3}){2,}")
EITHER_WAY = lazy_pattern(r"-?\d{1,3}((\.\d{3})+|,\d{3})")
NUMBER = lazy_pattern(r"(-?[\d.\s]*\d),(\d{3})|-?\d{1,3}(\.\d{3})+")


def read_decimal_commas(draft: Draft) -> None:
    """Where a column has decimal commas, 1.234 is over a thousand and 1,234 is not.

    It has them if some number shows it, as 3,5 and 0,125 do, or if the file is divided by
    semicolons, which spreadsheets write where the comma is taken.
    """
    if draft.is_as_written or draft.hints.graders:
        return
    for column, cells in zip(draft.columns.expected, draft.gold_cells(), strict=False):
        texts = [(row, cell.strip()) for row, cell in cells if isinstance(cell, str)]
        with_comma = [text for _, text in texts if "," in text]
        is_shown = any(map(DECIMAL_COMMA.fullmatch, with_comma))
        is_implied = draft.table.delimiter == ";" and any(map(EITHER_WAY.fullmatch, with_comma))
        if not (is_shown or is_implied) or any(DECIMAL_POINT.fullmatch(t) for _, t in texts):
            continue
        for row, text in texts:
            if NUMBER.fullmatch(text):
                draft.set_gold(row, column, re.sub(r"[.\s]", "", text).replace(",", "."))
        draft.notes.append(f"Numbers: {column} has decimal commas, so 1,250 is 1.25.")
