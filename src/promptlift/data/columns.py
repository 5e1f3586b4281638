"""Which columns hold the input and the gold. Where that is not clear, the user is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from statistics import median
from string import ascii_lowercase

from promptlift.data import chat, names
from promptlift.data.cells import unpacked
from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.names import called, column_key
from promptlift.data.read_options import ReadOptions
from promptlift.data.table import Table, is_blank, leaves, lookup
from promptlift.errors import PromptliftError

OPTION_COLUMN = re.compile(r"(|option|choice|ending|answer|ans|op|sol|mc_answer)_?([a-z]|\d\d?)")
IDENTIFIER = re.compile(r"(^|_)(id|uuid|idx|index|no|nr|#)$")
PASSAGE = re.compile(r"(^|_)(text|context|doc|document|passage|article|content|chunk)s?($|_)")
LONGEST_CLASS = 60
MOST_CHOICES = 6
MOST_LISTED = 30


@dataclass
class Columns:
    input: list[str] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    """The column of each other field of a row that the file has: id, group, split and so on."""
    options: list[str] = field(default_factory=list)
    """The columns that may hold the options of a multiple-choice question."""
    keywords: dict[str, str] = field(default_factory=dict)
    """For a user's program, the parameter that takes each input."""

    def unused(self, table: Table) -> list[str]:
        used = {*self.input, *self.expected, *self.fields.values()}
        roots = {re.split(r"[.\[]", name)[0] for name in used if name not in table.columns}
        return [name for name in table.columns if name not in used | roots]


def choose_columns(table: Table, options: ReadOptions) -> Columns:
    return ColumnChooser(table, options).choose()


class ColumnChooser:
    """Fills `columns` step by step, so that it holds what was clear if a doubt stops it."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options, self.columns = table, options, Columns()

    @property
    def free(self) -> list[str]:
        return self.columns.unused(self.table)

    def choose(self) -> Columns:
        columns, options = self.columns, self.options
        columns.expected = self._named(options.expected)
        columns.input = self._named(options.input) or self.table.marked_inputs or self._parameters()
        columns.fields = self._fields()
        if options.parameters is None:
            columns.options = self._option_columns()
        has_assertions = any(map(names.is_assertion, self.free))
        if has_assertions:
            columns.input = columns.input or [name for name in self.free if name[:2] != "__"]
        elif not (columns.input or columns.expected):
            columns.input, columns.expected = self._texts_and_classes()
        columns.input = columns.input or self._usual_input()
        if not has_assertions:
            columns.expected = columns.expected or self._usual_gold()
        columns.input = columns.input or self._only_input()
        if not (columns.expected or has_assertions):
            columns.expected = self._unnamed_gold()
        self._check_gold_is_hidden()
        columns.keywords = self._keywords()
        return columns

    def _named(self, wanted: Sequence[str]) -> list[str]:
        by_key = {column_key(column): column for column in self.table.columns}
        found = []
        for name in wanted:
            if name not in self.table.columns and column_key(name) in by_key:
                name = by_key[column_key(name)]
            elif name not in self.table.columns and not self._is_path(name):
                raise PromptliftError(f"it has no column {name!r}. {self._listing()}")
            found.append(name)
        return found

    def _is_path(self, name: str) -> bool:
        return any(lookup(row, name) is not None for _, row in self.table.rows)

    def _parameters(self) -> list[str]:
        """The columns that a user's program names. One with a default never takes the gold."""
        parameters = self.options.parameters or {}
        golds = self.columns.expected or called(self.table.columns, *names.GOLDS)
        return [
            column
            for name, is_required in parameters.items()
            for column in called(self.table.columns, {column_key(name)})[:1]
            if is_required or column not in golds
        ]

    def _keywords(self) -> dict[str, str]:
        if not (parameters := self.options.parameters):
            return {}
        by_key = {column_key(name): name for name in parameters}
        keywords = {
            column: by_key.get(column_key(column)) or by_key.get(column.split(".")[-1], column)
            for column in self.columns.input
        }
        for name, is_required in parameters.items():
            if is_required and name not in keywords.values():
                raise PromptliftError(
                    f"the program needs {name!r}, and no input column has that name. "
                    f"{self._listing()} Rename the column or the parameter, or add it with --input."
                )
        return keywords

    def _fields(self) -> dict[str, str]:
        fields = {"group": self._named([self.options.group])[0]} if self.options.group else {}
        known = names.FIELDS | (names.JSON_FIELDS if self.table.is_json else set())
        for column in called(self.free, known):
            fields.setdefault(column_key(column), column)
        for column in called(self.free, names.TOOLS):
            if any(map(chat.tool_definitions, self.table.cells(column))):
                fields.setdefault("tools", column)
        return fields

    def _option_columns(self) -> list[str]:
        """One column of lists, or a series such as A, B, C or option1, option2."""
        columns = [name for name in self.table.columns if name not in self.columns.expected]
        for column in called(columns, names.OPTION_LISTS):
            if all(isinstance(unpacked(cell), list | dict) for cell in self.table.sample(column)):
                return [column]
        series: dict[str, dict[str, str]] = {}
        for column in columns:
            if match := OPTION_COLUMN.fullmatch(column_key(column)):
                series.setdefault(match[1], {})[match[2]] = column
        for members in series.values():
            count = len(members)
            for order in (ascii_lowercase[:count], range(count), range(1, count + 1)):
                if count > 1 and set(map(str, order)) == members.keys():
                    return [members[str(each)] for each in order]
        return []

    def _texts_and_classes(self) -> tuple[list[str], list[str]]:
        """Two columns of unknown names, of which one holds classes and the other does not."""
        if len(self.free) == 2 and not called(self.free, names.USUAL):
            for text, label in permutations(self.free):
                if self._holds_classes(label) and self._holds_texts(text):
                    return [text], [label]
        return [], []

    def _holds_classes(self, column: str) -> bool:
        cells = self.table.filled(column)
        if not all(
            isinstance(cell, str | int) and len(str(cell)) <= LONGEST_CLASS for cell in cells
        ):
            return False
        return 2 <= len(set(cells)) <= len(cells) / 2

    def _holds_texts(self, column: str) -> bool:
        cells = self.table.filled(column)
        texts = [cell for cell in cells if isinstance(cell, str) and not cell.isdigit()]
        return len(set(texts)) > len(cells) / 2

    def _usual_input(self) -> list[str]:
        """The column with an input's name, and those that by their names go with it."""
        free = [name for name in self.free if name == "input" or self._is_filled(name)]
        setting = called(free, names.SYSTEM) + called(free, names.HISTORIES)
        main, images = called(free, *names.INPUTS)[:1], called(free, names.IMAGES)
        chats = called(self.free + self.columns.expected, names.CONVERSATIONS)
        chats = [name for name in chats if self._holds_conversations(name)]
        if chats and not (main and self._has_answers()):
            return [*setting, *images, chats[0]]
        context = called(free, names.CONTEXTS | names.PAIRS)
        if called(main, {"input"}):
            return setting + context + called(free, {"instruction"}) + images + main
        asks = not main or bool(called(main, names.QUESTIONS))
        if asks:
            context, images = context + images, []
        if not (main or context):
            return []
        rivals = self._rivals(free, asks, bool(context)) + chats + images
        if rivals := [name for name in rivals if name not in main + context]:
            both = [name for name in free if name in main + rivals]
            raise self._doubt(
                "it is not clear which columns the model should read.",
                [self._input_choice(setting + context + each) for each in (both, main, rivals)],
            )
        return setting + context + main

    def _rivals(self, free: list[str], asks: bool, has_context: bool) -> list[str]:
        """The columns that may be input too, or may as well give the answer away."""
        rivals = called(free, set().union(*names.INPUTS[:3]))
        if not (has_context or self.columns.options):
            headings = called(free, names.HEADINGS)
            rivals += [name for name in headings if not asks or self._holds_texts(name)]
        for name in free if asks else ():
            lengths = [len(str(cell)) for cell in self.table.sample(name)]
            if PASSAGE.search(column_key(name)) and median(lengths or [0]) > LONGEST_CLASS:
                rivals.append(name)
        return list(dict.fromkeys(rivals))

    def _is_filled(self, column: str) -> bool:
        return not all(is_blank(row.get(column)) for _, row in self.table.rows)

    def _holds_conversations(self, column: str) -> bool:
        return any(chat.is_conversation(unpacked(cell)) for cell in self.table.sample(column))

    def _has_answers(self) -> bool:
        """Whether there is gold apart from the last turn of a conversation."""
        golds = called(self.free, *names.GOLDS) + self.columns.expected
        return any(column_key(name) not in names.CATEGORIES | names.CONVERSATIONS for name in golds)

    def _only_input(self) -> list[str]:
        """With the gold known or not needed, a last column can only be the input."""
        free = [name for name in self.free if name not in self.columns.options] or self.free
        if len(free) == 1:
            return free
        if self.columns.expected or not self.options.needs_gold:
            free = self._plausible(free)
            ways = [free] * (len(free) > 1) + [[name] for name in free]
            choices = list(map(self._input_choice, ways))
        else:
            texts = list(filter(self._holds_texts, free))
            golds = list(filter(self._holds_classes, free)) or self._plausible(free)[::-1]
            choices = [self._whole_choice(texts, gold) for gold in golds if set(texts) - {gold}]
        line = self.table.header_line
        or_row = f", and give --header-row 0 if line {line} is a row" if line == 1 else ""
        raise self._doubt(
            f"it is not clear which column is the input. {self._listing()} "
            f"Name them with --input COLUMN and --expected COLUMN{or_row}.",
            choices if free else [],
        )

    def _usual_gold(self) -> list[str]:
        golds = called(self.free, *names.GOLDS)
        if self.columns.options:
            golds = [name for name in golds if not called([name], names.CATEGORIES)] or golds
        inputs = self.columns.input
        replied = [name for name in inputs[-1:] if self._ends_in_replies(name)]
        if golds and golds == called(golds, names.CATEGORIES):
            # A category often only describes a question, whose answer has a name of its own.
            asks = called(inputs, names.QUESTIONS)
            others = [name for name in self.free if name not in golds + self.columns.options]
            others = [name for name in self._plausible(others) if not self._holds_classes(name)]
            golds += replied or (others if asks else [])
        if len(golds) <= 1:
            return golds or replied
        if not self.options.needs_gold:
            return []
        raise self._doubt("it is not clear which column is the gold.", self._gold_choices(golds))

    def _ends_in_replies(self, column: str) -> bool:
        cells = self.table.sample(column)
        return sum(chat.ends_in_reply(unpacked(cell)) for cell in cells) > len(cells) / 2

    def _unnamed_gold(self) -> list[str]:
        """The gold, where no column has one of its usual names."""
        free, columns, options = self.free, self.columns, self.options
        if self.table.marked_inputs and len(free) == 1:
            return free  # In DSPy, what is no input is a label.
        if not options.needs_gold or "graders" in columns.fields:
            return []
        if not free and "tags" in columns.fields and not self.table.is_json:
            return [columns.fields.pop("tags")]
        is_alone = len(free) == 1 and not called(columns.input, names.QUESTIONS)
        if is_alone and self._holds_classes(free[0]):
            return free
        if not free or options.may_lack_gold or (self.table.is_json and columns.input == ["input"]):
            return []
        raise self._doubt(
            "it has no gold: no column has a name such as expected, answer or label. "
            f"{self._listing()} Name the right answers with --expected COLUMN, or grade without "
            "them, with a --judge or a --metric.",
            self._gold_choices(self._plausible(free)),
        )

    def _plausible(self, columns: list[str]) -> list[str]:
        """The columns that are worth offering: not an id, and not nested."""
        return [
            name
            for name in columns
            if not IDENTIFIER.search(column_key(name))
            and not any(isinstance(cell, dict | list) for cell in self.table.sample(name))
        ]

    def _check_gold_is_hidden(self) -> None:
        for name in self.columns.input:
            holds = [g for g in self.columns.expected if g == name or g.startswith(f"{name}.")]
            if holds and not (holds == [name] and self._ends_in_replies(name)):
                raise PromptliftError(
                    f"{holds[0]!r} is both input and gold, which gives the answer away. "
                    "Name different columns with --input and --expected."
                )

    def _doubt(self, message: str, choices: list[Choice]) -> AmbiguousData:
        shown = len(choices) <= MOST_CHOICES and not self._names_may_be_private
        return AmbiguousData(message, choices if shown else [])

    def _input_choice(self, inputs: list[str]) -> Choice:
        return Choice(f"{' and '.join(map(repr, inputs))} as the input", {"input": inputs})

    def _gold_choices(self, golds: list[str]) -> list[Choice]:
        return [Choice(f"{name!r} as the gold", {"expected": [name]}) for name in golds]

    def _whole_choice(self, texts: list[str], gold: str) -> Choice:
        inputs = [name for name in texts if name != gold]
        return Choice(f"{gold!r} as the gold", {"input": inputs, "expected": [gold]})

    @property
    def _names_may_be_private(self) -> bool:
        """The keys of one lone object may be the data itself, as in {"question": "answer"}."""
        return self.options.private and self.table.is_json and len(self.table.rows) == 1

    def _listing(self) -> str:
        if self._names_may_be_private:
            return "It holds a single object."
        _, first = self.table.rows[0]
        listed = []
        for column in self.table.columns[:MOST_LISTED]:
            paths = [] if self.options.private else list(leaves(first.get(column), column))
            is_nested = any(path[len(column) :].strip(".0123456789") for path in paths)
            listed += paths if is_nested and len(paths) <= MOST_LISTED / 2 else [column]
        return f"Its columns are {', '.join(map(repr, listed))}."
