"""Files that nest their questions, into one row for each."""

from collections.abc import Iterator

from promptlift.data.table import Record, Table, table_of
from promptlift.errors import PromptliftError


def flatten(table: Table) -> Table:
    """SQuAD's articles and ARC's questions become flat rows. Any other table stays as it is."""
    _, first = table.rows[0]
    try:
        if _holds(first.get("paragraphs"), "qas") or _holds(first.get("qas"), "question"):
            questions = (question for _, row in table.rows for question in _questions(row))
            return table_of(enumerate(questions, 1), is_json=True)
        if isinstance(stem := first.get("question"), dict) and stem.keys() >= {"stem", "choices"}:
            return table_of(((line, _with_stem(row)) for line, row in table.rows), is_json=True)
    except (LookupError, TypeError, AttributeError):
        raise PromptliftError(
            "its questions are not all nested like the first. Give each the same fields."
        ) from None
    return table


def _holds(members: object, key: str) -> bool:
    return isinstance(members, list) and any(isinstance(m, dict) and key in m for m in members)


def _questions(article: Record) -> Iterator[Record]:
    about = {key: article[key] for key in ("title", "split") if key in article}
    for paragraph in article.get("paragraphs", [article]):
        for question in paragraph["qas"]:
            yield about | {"context": paragraph["context"]} | question


def _with_stem(row: Record) -> Record:
    return row | {"question": row["question"]["stem"], "choices": row["question"]["choices"]}
