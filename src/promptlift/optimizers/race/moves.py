"""The changes that a race tries, the likeliest first. Demos come from the learning rows."""

from collections.abc import Sequence
from functools import cached_property

from promptlift.data import Example
from promptlift.optimizers.race.conventions import conventions
from promptlift.optimizers.race.demos import covering
from promptlift.optimizers.race.heats import Candidate
from promptlift.optimizers.race.spotter import Spotter, list_fields
from promptlift.optimizers.rewriting import Failure, added_to, changed, rewrite
from promptlift.optimizers.search import Search
from promptlift.programs import Demo, Program, Stage, template
from promptlift.programs.reasoning import format_request

FAILURES_SHOWN = 4
LABELLING = (
    "{task}\n\n"
    "Give this answer in another form: a JSON object whose keys are phrases of the text, and whose "
    "values say where each belongs: {fields}, or {other} if it belongs in none."
)


def with_answering(program: Program, stage: Stage) -> Program:
    return program.with_stage(program.last_stage, stage)


class Moves:
    def __init__(self, rows: list[Example], search: Search) -> None:
        self.rows = [row for row in rows if row.expected is not None]
        self.search, self.settings = search, search.settings

    def openings(self, start: Program) -> list[Candidate]:
        """Different shapes of prompt."""
        many, nearest = self.settings["fixed_demos"], self.settings["retrieved_demos"]
        moves = []
        if labelling := self.labelling(start):
            what, program = labelling
            assert isinstance(program, Program)
            moves += [
                Candidate(f"{what}, with {c.what}", c.program) for c in self.fixed(program, many)
            ] or [labelling]
        moves += self.retrieved(start, nearest) + self.fixed(start, many)
        return moves + self.fixed(start, many // 4) + self.reasoning(start)

    def refinements(self, leader: Program, failed: list[Failure]) -> list[Candidate]:
        """Variations on the leading shape."""
        stage, rows = leader.answering, [row for row, _ in failed]
        moves = self.noted(leader, failed)
        if stage.retrieve:
            moves = self.retrieved(leader, 2 * stage.retrieve) + moves
            moves += self.retrieved(leader, stage.retrieve // 2)
        else:
            count = len(stage.demos) or self.settings["fixed_demos"] // 2
            moves = self.fixed(leader, count, rows) + moves
            moves += self.retrieved(leader, self.settings["retrieved_demos"]) if stage.spans else []
            moves += self.fixed(leader, count // 2, rows)
        return moves + self.rereading(leader)

    def repairs(self, leader: Program, stage: str, failed: list[Failure]) -> list[Candidate]:
        """Answers to the leader's failures: the proposer's instruction, and other fixed demos."""
        shown = self.search.random.sample(failed, min(FAILURES_SHOWN, len(failed)))
        program = rewrite(leader, stage, shown, self.search)
        moves = [Candidate(changed(stage, self.search), program)] if program else []
        if leader.answering.retrieve:
            return moves
        return moves + self.fixed(leader, len(leader.answering.demos), [row for row, _ in failed])

    def with_all_train_rows(self, winner: Program, start: Program) -> Program:
        """The race is over, so a pool and a spotter may learn from the validation rows too."""
        stage, rows = winner.answering, self.search.train.examples
        if stage.spans and stage.spans != start.answering.spans:
            self.spotter = Spotter(rows, stage.spans["fields"])
            stage = stage.model_copy(update={"spans": self.spotter.spans})
        if stage.retrieve and stage.demos != start.answering.demos:
            stage = stage.showing(self.demos(winner, rows), stage.retrieve)
        return with_answering(winner, stage)

    @cached_property
    def spotter(self) -> Spotter:
        return Spotter(self.rows, list_fields(self.search.train))

    def demos(self, program: Program, rows: Sequence[Example]) -> list[Demo]:
        if program.answering.spans:
            return [self.spotter.demo(row) for row in rows]
        return self.search.gold_demos(program, rows)

    def takes_gold_demos(self, program: Program) -> bool:
        stage = program.answering
        is_plain = stage.gives == "answer" and not stage.placeholders & program.stages.keys()
        return self.search.demos and bool(self.rows) and is_plain and program.flow == "chain"

    def fixed(
        self, program: Program, count: int, failed: Sequence[Example] = ()
    ) -> list[Candidate]:
        if not self.takes_gold_demos(program):
            return []
        rows = covering(self.rows, count, self.search.train, self.search.random, failed)
        what = f"{len(rows)} fixed demos" + (" that lean to the failed kinds" if failed else "")
        stage = program.answering.showing(self.demos(program, rows))
        return [Candidate(what, with_answering(program, stage))] if rows else []

    def retrieved(self, program: Program, count: int) -> list[Candidate]:
        if self.search.static or not self.takes_gold_demos(program) or not count:
            return []
        stage = program.answering.showing(self.demos(program, self.rows), count)
        return [Candidate(f"the {count} nearest demos", with_answering(program, stage))]

    def labelling(self, program: Program) -> Candidate | None:
        stage, search = program.answering, self.search
        is_held = program.enforce_schema and program.is_single_call and stage.gives == "answer"
        is_allowed = search.demos and not search.static and not stage.spans
        if not (is_held and is_allowed and list_fields(search.train)):
            return None
        spans = self.spotter.spans
        instruction = LABELLING.format(
            task=stage.instruction, fields=", ".join(spans["fields"]), other=spans["other"]
        )
        stage = stage.model_copy(update={"instruction": instruction, "spans": spans}).showing([])
        return Candidate("labelling phrases that code spots", with_answering(program, stage))

    def noted(self, program: Program, failed: list[Failure]) -> list[Candidate]:
        stage = program.answering
        rules = [] if stage.spans else conventions(self.search.train, self.rows, failed)
        stage = stage.reworded(added_to(stage.instruction, "\n".join(rules), stage.keep, "\n"))
        return (
            [Candidate("rules read off the gold", with_answering(program, stage))] if rules else []
        )

    def reasoning(self, program: Program) -> list[Candidate]:
        stage = program.answering
        is_plain = stage.gives == "answer" and not stage.calls_tools
        if program.technique != "direct" or not self.search.demos or not is_plain:
            return []
        form = format_request(bool(program.answer_schema), program.reasoning_key)
        cue = f"Work it out step by step. {form}"
        changes = {"instruction": f"{stage.instruction}\n\n{cue}", "gives": "reasoned answer"}
        stage = stage.model_copy(update=changes).showing([])
        return [Candidate("reasoning before the answer", with_answering(program, stage))]

    def rereading(self, program: Program) -> list[Candidate]:
        if program.technique != "direct" or not self.search.demos:
            return []
        turns = template("re-reading").answering.turns
        stage = program.answering.model_copy(update={"turns": turns})
        return [Candidate("re-reading the input", with_answering(program, stage))]
