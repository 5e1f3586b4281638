"""The technique that a prompt's errors call for."""

from collections.abc import Iterator
from statistics import fmean

from promptlift.data import Dataset
from promptlift.optimizers.race.contest import Candidate
from promptlift.optimizers.rewriting import Failure, told
from promptlift.optimizers.search import Search
from promptlift.programs import Program, from_technique
from promptlift.programs.reasoning import format_request

REASONING_CHARACTERS = 100
"""A reply that is this much longer than the gold has some reasoning in it."""


def techniques(leader: Program, failed: list[Failure], search: Search) -> Iterator[Candidate]:
    """A user's own prompt is left in its form, since their code reads its replies."""
    stage = leader.answering
    is_plain = leader.technique == "direct" and stage.gives == "answer" and not stage.calls_tools
    if not (search.demos and is_plain and failed):
        return
    if not shows_reasoning(failed, search.train):
        yield Candidate("reasoning before the answer", with_reasoning(leader))
    is_the_task = stage.instruction == search.train.task.instruction
    if search.train.expects == "number" and is_the_task and not search.static:
        yield Candidate("a script that does the arithmetic", with_script(leader, search.train))


def shows_reasoning(failed: list[Failure], dataset: Dataset) -> bool:
    extra = (len(outcome.output) - len(dataset.ideal_reply(row) or "") for row, outcome in failed)
    return fmean(extra) > REASONING_CHARACTERS


def with_reasoning(program: Program) -> Program:
    """Its demos go, as they would show bare answers."""
    form = format_request(bool(program.answer_schema), program.reasoning_key)
    program = told(program, f"Work it out step by step. {form}")
    stage = program.answering.model_copy(update={"gives": "reasoned answer"}).showing([])
    return program.with_stage(program.last_stage, stage)


def with_script(program: Program, dataset: Dataset) -> Program:
    """Program-of-thought, with the program's own request settings."""
    settings = program.model_dump(include={"temperature", "max_tokens", "params", "fitted_on"})
    scripted = from_technique("program-of-thought", dataset).changed(**settings)
    return scripted.keeping(scripted.last_stage, program.answering.keep)
