"""Gives a technique the demos that it needs before it can be measured."""

from contextlib import suppress

from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import Demo, Program

BATCH_ROWS = 8
ROWS_PER_WORKED_DEMO = 16


def lacks_demos(program: Program) -> bool:
    return any((s.retrieve or s.worked_demos) and not s.demos for s in program.stages.values())


def preparation_calls(program: Program) -> int:
    """The most calls that `prepare` makes."""
    wanted = max(0 if stage.demos else stage.worked_demos for stage in program.stages.values())
    return wanted * ROWS_PER_WORKED_DEMO * program.most_calls


def prepare(program: Program, search: Search) -> Program:
    """Fill retrieval pools from the gold, and worked demos from the model's own right replies."""
    worked = worked_demos(program, search) if preparation_calls(program) else {}
    for name, stage in program.stages.items():
        if stage.retrieve and not stage.demos:
            pool = search.gold_demos(program, search.train.examples)
            program = program.with_stage(name, stage.showing(pool, stage.retrieve))
        elif name in worked:
            found = worked[name][: stage.worked_demos]
            program = program.with_stage(name, stage.showing(found))
            if len(found) < stage.worked_demos:
                search.note(
                    f"`{name}` has {len(found)} of its {stage.worked_demos} worked demos: "
                    "the model got no more of the train rows right."
                )
    return program


def worked_demos(program: Program, search: Search) -> dict[str, list[Demo]]:
    wanted = {name: s.worked_demos for name, s in program.stages.items() if not s.demos}
    found: dict[str, list[Demo]] = {name: [] for name, count in wanted.items() if count}
    rows = search.random.sample(search.train.examples, len(search.train))
    rows = rows[: min(preparation_calls(program), search.left) // program.most_calls]
    with suppress(BudgetSpent):
        for start in range(0, len(rows), BATCH_ROWS):
            for outcome in search.evaluate([program], rows[start : start + BATCH_ROWS])[0]:
                calls = {call.stage: call for call in outcome.calls if call.reply.finish == "stop"}
                for name in found.keys() & calls.keys() if outcome.quality == 1 else ():
                    found[name].append(
                        Demo(values=calls[name].values, reply=calls[name].reply.text)
                    )
            if all(len(demos) >= wanted[name] for name, demos in found.items()):
                break
    return found
