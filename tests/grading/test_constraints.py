import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlift import grade
from promptlift.errors import PromptliftError
from promptlift.grading.graders.constraints import CONSTRAINTS

CASES = {
    "bullets": (2, "Tea:\n- one\n* two", "- one\n- two\n- three"),
    "numbered": (2, "1. one\n**2.** two", "1. one\n3. two"),
    "paragraphs": (2, "One.\nStill one.\r\n\r\nTwo.", "One.\nTwo."),
    "sentences": (2, 'It is 3.5 m "long." Is it?', "One. Two! Three"),
    "max_words": (3, "1. well-known words\n- here", "one two three four"),
    "min_words": (3, "one two three", "- one\n- two"),
    "min_bold": (2, "**one** and **two more**", "**one** and *two*"),
    "includes": (["tea", "cup"], "A Cup of tea.", "A cupboard of tea."),
    "excludes": (["is"], "This island.", "Is it?"),
    "starts_with": ("In short", "In short: tea.", "In shorts."),
    "ends_with": ("Bye.", "Tea. Bye.", "Bye. Tea."),
    "last_line_starts": ("P.S.", "Tea.\nP.S. Milk.", "P.S. Milk.\nTea."),
    "lower_case": (True, "tea, 2 cups", "tea É"),
    "upper_case": (True, "TEA, 2 CUPS", "TEA é"),
    "no_commas": (True, "tea; milk", "tea, milk"),
    "title": (True, "# Tea\nHot.", "Hot.\n# Tea"),
    "quoted": (True, "“Tea\nis hot.”", '"Tea" is hot.'),
}
ALL = {name: value for name, (value, _, _) in CASES.items()}


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_a_constraint_is_kept_or_else_named(name):
    value, keeps, breaks = CASES[name]
    assert grade("follows_constraints", keeps, constraints={name: value}).value == 1
    score = grade("follows_constraints", breaks, constraints={name: value})
    assert score.value == 0 and score.reason.startswith(f"Breaks {name} ")


def test_the_reason_names_only_what_is_broken():
    score = grade("follows_constraints", "a b c", constraints={"no_commas": True, "max_words": 2})
    assert (score.value, score.reason) == (0, "Breaks max_words 2 (the reply has 3).")


@pytest.mark.parametrize(
    ("reply", "value"), [("Boiling water.", 1), ("Water polo.", 0), ("Hello.", 0), ("", 0)]
)
def test_a_reply_must_be_on_topic(reply, value):
    options = {"constraints": {"no_commas": True}, "topic": ["boil", "water", "kettle"]}
    assert grade("follows_constraints", reply, **options).value == value


@given(st.text('-*#1.",\n\r aA'))
def test_any_reply_gets_a_reason_of_one_line(reply):
    score = grade("follows_constraints", reply, constraints=ALL)
    assert score.value == 0 and len(score.reason.splitlines()) == 1


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [({"rhymes": True}, "Choose from: bullets"), ({"bullets": "3"}, "whole"), ([], "an object")],
)
def test_a_bad_constraint_is_refused(constraints, cause):
    with pytest.raises(PromptliftError, match=cause):
        grade("follows_constraints", "tea", constraints=constraints)
