"""What counts as a searched instruction's quote of a private row."""

import pytest

from promptlift.data import Dataset, Example, Task
from promptlift.programs import Program, Stage
from promptlift.records.privacy import quotes_a_row

ROW = Example(
    "1", "Ann (ann@x.org, ACMECO) lost her blue card in 2024 on order zq7731.", "card_lost"
)


def saying(instruction):
    return Program(stages={"answer": Stage(instruction=instruction)})


@pytest.mark.parametrize(
    ("added", "quotes"),
    [
        ("Mind ZQ7731.", True),
        ("Mail from ann@x.org is urgent.", True),
        ("Acmeco is a client.", True),
        ("Someone lost her blue card in town.", True),
        ("A lost blue card of 2024 is card_lost.", False),
    ],
)
def test_a_run_of_words_or_an_identifier_is_a_quote_unless_it_was_given(added, quotes):
    dataset = Dataset("", Task(instruction="Sort it.", labels=["card_lost"]), [ROW])
    assert quotes_a_row(saying(added), dataset, []) == quotes
    assert not quotes_a_row(saying(added), dataset, [saying(added)])
