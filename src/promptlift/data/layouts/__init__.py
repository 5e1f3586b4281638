"""Well-known ways to lay out a dataset, each read as its owners mean it.

A layout is a function that changes the examples it recognises, and leaves any others alone.
"""

from promptlift.data.layouts import answers, assertions, choices, conversations, labels, numbers
from promptlift.data.layouts.draft import Draft, Hints

__all__ = ["LAYOUTS", "Draft", "Hints"]

LAYOUTS = (
    assertions.read_assertions,
    conversations.read_conversations,
    answers.read_json_cells,
    choices.read_multiple_choice,
    answers.read_accepted_answers,
    answers.read_worked_answers,
    labels.read_label_sets,
    numbers.read_decimal_commas,
)
