"""Multiple choice: the options are sent with letters, and the gold is a letter."""

from string import ascii_uppercase
from typing import Any, NamedTuple

from promptlift.data.cells import unpacked
from promptlift.data.example import Example
from promptlift.data.inputs import Options, cell_text
from promptlift.data.layouts.draft import Draft
from promptlift.errors import PromptliftError

LETTERS = list(ascii_uppercase)
NOTATIONS = (
    "the option's own label",
    "its letter",
    "its text",
    "its place from 0",
    "its place from 1",
)
"""The ways in which a gold may name an option. The first two leave no doubt."""


class Question(NamedTuple):
    options: list[str]
    labels: list[str]
    """What the file itself calls the options, if anything."""

    def places(self, gold: Any) -> list[int | None]:
        """The option that a gold names under each notation."""
        text, count = cell_text(gold).strip(), len(self.options)
        mark = text.strip("().").upper().removesuffix(".0")
        readings = (
            (mark, [label.upper() for label in self.labels]),
            (mark, LETTERS[:count]),
            (text, [option.strip() for option in self.options]),
            (mark, list(map(str, range(count)))),
            (mark, list(map(str, range(1, count + 1)))),
        )
        return [names.index(name) if name in names else None for name, names in readings]


def read_multiple_choice(draft: Draft) -> None:
    columns = draft.columns
    sources = columns.options
    if not sources or set(columns.input) <= set(sources) or len(columns.expected) > 1:
        return
    questions = [_question(example, sources) for example in draft.examples]
    graded = [
        (example, question.places(example.expected))
        for example, question in zip(draft.examples, questions, strict=True)
        if example.expected not in (None, "")
    ]
    most = max(len(question.options) for question in questions)
    notation = _notation(graded) if most <= len(LETTERS) else None
    if notation is None:
        if len(sources) == 1 and not draft.options.input:
            _send(
                draft, sources[0], [example.columns.get(sources[0]) for example in draft.examples]
            )
        return
    for example in draft.examples:
        example.expected = None
    for example, places in graded:
        example.expected = LETTERS[places[notation] or 0]
    if list(map(str.upper, sources)) == LETTERS[: len(sources)]:
        for name in sources:
            _send(draft, name, draft.table.cells(name))
    else:
        for example in draft.examples:
            example.inputs = {n: v for n, v in example.inputs.items() if n not in sources}
        name = sources[0] if len(sources) == 1 else "options"
        _send(draft, name, [Options(question.options) for question in questions])
    draft.hints.graders, draft.hints.labels = ["label_accuracy"], list(LETTERS[:most])
    draft.hints.instruction = "Choose the right option, and give its letter."
    draft.notes.append("Layout: multiple choice. The options are sent, and the gold is a letter.")


def _send(draft: Draft, name: str, cells: list[Any]) -> None:
    for example, cell in zip(draft.examples, cells, strict=True):
        example.inputs[name] = cell
    draft.columns.input = list(dict.fromkeys(draft.columns.input + draft.columns.options))


def _question(example: Example, sources: list[str]) -> Question:
    options: Any
    labels: Any = []
    if len(sources) > 1:
        options = [cell_text(example.columns.get(name)) for name in sources]
        while options and not options[-1].strip():
            options.pop()
    else:
        options = unpacked(example.columns.get(sources[0])) or []
    if isinstance(options, dict) and isinstance(options.get("text"), list):
        options, labels = options["text"], options.get("label") or []
    elif isinstance(options, dict):
        options, labels = list(options.values()), list(options)
    elif not isinstance(options, list):
        raise PromptliftError(f"line {example.line}: {sources[0]!r} is not a list of options.")
    elif all(isinstance(option, dict) and "text" in option for option in options):
        labels = [option.get("label", option.get("id")) for option in options]
        options = [option["text"] for option in options]
    return Question(list(map(cell_text, options)), list(map(cell_text, labels)))


def _notation(graded: list[tuple[Example, list[int | None]]]) -> int | None:
    """The notation that fits every gold, or None if the golds do not name options."""
    by_notation = [[places[at] for _, places in graded] for at in range(len(NOTATIONS))]
    misses = [places.count(None) for places in by_notation]
    best = misses.index(min(misses))
    if misses[best] >= len(graded) / 2:
        return None
    if misses[best]:
        example, _ = graded[by_notation[best].index(None)]
        raise PromptliftError(
            f"line {example.line}: the gold names none of the row's options. Other rows give "
            f"{NOTATIONS[best]}: correct this one."
        )
    others = (at for at, count in enumerate(misses) if not count)
    rival = next((at for at in others if by_notation[at] != by_notation[best]), None)
    if best > 1 and rival:
        raise PromptliftError(
            f"the gold may name an option by {NOTATIONS[best]} or by {NOTATIONS[rival]}. "
            "Write it as a letter, with A for the first option."
        )
    return best
