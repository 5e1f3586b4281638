"""Reading a reply and scoring it."""

from promptlift.grading import graders as graders  # Registers the built-in graders.
from promptlift.grading.numerals import parse_number
from promptlift.grading.options import check_options
from promptlift.grading.reading import ParsedReply
from promptlift.grading.registry import GRADERS, Grader, Score, grader, load_graders
from promptlift.grading.scoring import Assessment, assess, grade, headline, read_answer
from promptlift.grading.values import items
from promptlift.text import fold, occurs

__all__ = [
    "GRADERS",
    "Assessment",
    "Grader",
    "ParsedReply",
    "Score",
    "assess",
    "check_options",
    "fold",
    "grade",
    "grader",
    "headline",
    "items",
    "load_graders",
    "occurs",
    "parse_number",
    "read_answer",
]
