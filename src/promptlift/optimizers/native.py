"""The model criticises its prompt from failed rows and rewrites it. The best prompt stays."""

from contextlib import suppress
from itertools import cycle, islice

from promptlift.optimizers.rewriting import changed, failures, rewrite
from promptlift.optimizers.search import BudgetSpent, Change, Search
from promptlift.programs import AnyProgram


def native(program: AnyProgram, search: Search) -> AnyProgram:
    settings = search.settings
    affordable = search.affordable(program)
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    batches = cycle(learning)
    batch_size = min(settings["batch_rows"], len(learning), max(1, affordable // 10))

    def score(candidate: AnyProgram) -> float:
        return search.quality(candidate, validation)

    best = program
    with suppress(BudgetSpent):
        best_score = score(best)
        for stage in islice(cycle(reversed(program.instructions)), search.budget):
            if best_score == 1:
                search.note("It stopped early: every validation row was right.")
                break
            search.require(len(validation) * search.calls_per_row(program) + 2)
            rows = list(islice(batches, batch_size))
            failed = failures(rows, search.evaluate([best], rows)[0])[: settings["failures_shown"]]
            candidate = rewrite(best, stage, failed, search) if failed else None
            if candidate and (gain := score(candidate) - best_score) > 0:
                best, best_score = candidate, score(candidate)
                change = Change(what=changed(stage, search), train_gain=gain, rows=len(validation))
                search.log.changes.append(change)
    return best
