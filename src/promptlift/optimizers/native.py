"""The model criticises its prompt from failed rows and rewrites it. The best prompt stays."""

from contextlib import suppress
from itertools import cycle, islice
from statistics import fmean

from promptlift.optimizers.rewriting import failures, rewrite
from promptlift.optimizers.search import BudgetSpent, Change, Search
from promptlift.programs import Program


def native(program: Program, search: Search) -> Program:
    settings = search.settings
    affordable = search.left // program.most_calls
    learning, validation = search.cut(int(affordable * settings["validation_share"]))
    batches = cycle(learning)
    batch_size = min(settings["batch_rows"], len(learning), max(1, affordable // 10))

    def score(candidate: Program) -> float:
        return fmean(outcome.quality for outcome in search.evaluate([candidate], validation)[0])

    best = program
    with suppress(BudgetSpent):
        best_score = score(best)
        for stage in islice(cycle(reversed(program.stages)), search.budget):
            if best_score == 1:
                search.note("It stopped early: every validation row was right.")
                break
            search.require(len(validation) * program.most_calls + 2)
            rows = list(islice(batches, batch_size))
            failed = failures(rows, search.evaluate([best], rows)[0])[: settings["failures_shown"]]
            candidate = rewrite(best, stage, failed, search) if failed else None
            if candidate and (gain := score(candidate) - best_score) > 0:
                best, best_score = candidate, score(candidate)
                change = Change(what=f"rewrote `{stage}`", train_gain=gain, rows=len(validation))
                search.log.changes.append(change)
    return best
