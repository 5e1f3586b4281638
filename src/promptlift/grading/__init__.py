"""Reading a reply and scoring it."""

from promptlift.grading.base import Grader, Score
from promptlift.grading.graders import CHANGED_SINCE_FORMAT_1, GRADERS
from promptlift.grading.lookup import (
    find_grader,
    grader,
    is_label_metric,
    load_graders,
    resolve_graders,
)
from promptlift.grading.numerals import parse_number
from promptlift.grading.options import check_options
from promptlift.grading.reading import ParsedReply
from promptlift.grading.scoring import Assessment, grade, headline, read_answer
from promptlift.grading.values import items

__all__ = [
    "CHANGED_SINCE_FORMAT_1",
    "GRADERS",
    "Assessment",
    "Grader",
    "ParsedReply",
    "Score",
    "check_options",
    "find_grader",
    "grade",
    "grader",
    "headline",
    "is_label_metric",
    "items",
    "load_graders",
    "parse_number",
    "read_answer",
    "resolve_graders",
]
