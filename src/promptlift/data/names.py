"""The names that people give to columns. Within a kind, a name on an earlier line wins."""

import re
from collections.abc import Iterable

INPUTS = (
    {"input"},
    {"text", "question", "prompt", "query", "input_text", "instruction", "ctx", "question_stem"},
    {"sentence", "message", "review", "utterance", "content", "body", "document", "problem"},
    {"inputs", "goal"},
)
QUESTIONS = {"question", "prompt", "query", "instruction", "problem"}
"""Inputs that ask for an answer, so that a category beside them is unlikely to be the gold."""
CONVERSATIONS = {"messages", "conversations", "conversation"}
HISTORIES = {"history", "chat_history", "conversation_history"}
SYSTEM = {"system", "system_prompt"}
CONTEXTS = {"context", "contexts", "passage", "passages", "paragraph", "article", "story"}
PAIRS = {"premise", "hypothesis", "sentence1", "sentence2", "question1", "question2"}
IMAGES = {"image", "images", "img", "image_path", "image_file", "image_url", "photo", "picture"}
OPTION_LISTS = {"choices", "options", "endings", "answer_choices"}
HEADINGS = {"title", "subject", "headline"}

ACCEPTED_ANSWERS = {
    *("answers", "accepted_answers", "acceptable_answers", "possible_answers", "aliases"),
    *("gold_answers", "golden_answers", "correct_answers", "ideal"),
}
CATEGORIES = {"category", "class", "intent", "sentiment"}
GOLDS = (
    {"expected"},
    {"expected_output", "expected_answer", "expected_label", "gold", "ground_truth", "ideal"}
    | {"gold_answer", "gold_label", "correct_answer", "best_answer", "reference_answer"},
    {"label", "labels", "answer", "target", "reference", "output", "response", "completion"}
    | {"answerkey", "answer_key", "final_answer"}
    | CATEGORIES
    | ACCEPTED_ANSWERS,
    {"solution", "correct", "correct_option", "answer_index", "answer_idx", "outputs", "targets"},
)
LABEL_SETS = {"labels", "tags", "categories", "classes", "topics", "intents", "genres", "emotions"}

FIELDS = {
    *("id", "split", "group", "tags", "variables"),
    *("graders", "grader_options", "response_schema"),
}
JSON_FIELDS = {"exemplars", "canary"}
TOOLS = {"tools", "functions"}
USUAL = set().union(*INPUTS, *GOLDS, CONTEXTS, PAIRS, {"id", "split", "image"})


def column_key(name: str) -> str:
    """A name without the differences of case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def called(columns: Iterable[str], *ranks: set[str]) -> list[str]:
    """The columns that have a name of the first rank in which any does."""
    keys = {column: column_key(column) for column in columns}
    for names in ranks:
        if found := [column for column, key in keys.items() if key in names]:
            return found
    return []


def is_assertion(column: str) -> bool:
    """Whether this is one of promptfoo's columns of assertions."""
    return column.startswith("__expected")
