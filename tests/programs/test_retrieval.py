"""A run retrieves the same demos as its export, which has only the standard library."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptlift
from promptlift.programs.array_retrieval import ArrayIndex
from promptlift.programs.retrieval import Index

LETTERS = "ab é語😀\0\ud800"


def assert_ranked_alike(texts, queries):
    ours, exported = ArrayIndex(tuple(texts)), Index(tuple(texts))
    for query in queries:
        assert list(ours.nearest(query)) == exported.nearest(query)


@given(st.lists(st.text(list(LETTERS), max_size=12), max_size=40), st.text([*LETTERS, "c"]))
def test_any_texts(texts, query):
    assert_ranked_alike(texts, [query])


@pytest.mark.parametrize("name", ["summarization", "support-classification"])
def test_texts_that_differ_by_a_few_words(name):
    texts = [row.input for row in promptlift.load_dataset(name)]
    assert_ranked_alike(texts[::2], texts[:12])


def test_texts_that_tie_or_differ_only_by_rounding():
    texts = [f"ticket #{number}#" for number in range(600)]
    assert_ranked_alike(texts[::2] + texts[:20], texts[::15])
