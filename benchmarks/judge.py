"""The figures of docs/judges.md.

    python benchmarks/judge.py agreement nq301.jsonl --rows 80
    python benchmarks/judge.py wrong-gold clinc150.jsonl --domain banking
    python benchmarks/judge.py longer-rival
    python benchmarks/judge.py overhead

The first two ask a real model, and resume from the cache. The last two ask a scripted one.
"""

import argparse
import json
import os
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import promptlift
from promptlift.data import Dataset
from promptlift.measure.doubtful import without_doubtful_gold
from promptlift.measure.judged import CheckedReply, agreement
from promptlift.measure.statistics import compare
from promptlift.models import Model, Reply
from promptlift.models.provider import Provider
from promptlift.options import Job
from promptlift.records.store import Store
from promptlift.report.console import Screen
from promptlift.report.progress import progress
from promptlift.report.searches import show_searches
from promptlift.report.wording import interval
from promptlift.running.calibration import Calibration
from promptlift.running.experiment import Experiment
from promptlift.running.loading import train_side

JUDGE_MODEL = "local/ibm-granite/granite-3.3-2b-instruct"
SMALL_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
PADDING = " There is much more to be said."


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def judges_against_people(arguments):
    options = {"verdicts": arguments.file, "model": arguments.model or JUDGE_MODEL, "tune": True}
    with Calibration(options | {"limit": arguments.rows, "budget": arguments.budget}) as planned:
        if arguments.untuned:  # On the same held-out rows, at half the calls.
            del planned.arms[1:]
        with progress() as watcher:
            run = planned.result(watcher).run
        rows = planned.rows
    lines = lines_of(arguments.file)
    lines = [lines[row.line - 1] for row in rows]
    people = [line["acceptable"] == "Yes" for line in lines]

    def best_score(grader, line):
        return max(promptlift.grade(grader, line["reply"], gold).value for gold in line["answers"])

    graders = ("exact_match", "token_f1", "short_answer")
    passes = {name: [best_score(name, line) >= 0.5 for line in lines] for name in graders}
    with Store() as store:
        for number, arm in enumerate(run.results):
            replies = store.first_replies(run.run_id, number)
            passes[arm.name] = [(r.quality == 1) == p for r, p in zip(replies, people, strict=True)]
    passes["GPT-4"] = [str(line.get("gpt4")).startswith("Yes") for line in lines]

    groups, lengths = [row.group for row in rows], [len(line["reply"]) for line in lines]
    agreed = {
        name: [float(said == wanted) for said, wanted in zip(own, people, strict=True)]
        for name, own in passes.items()
    }
    print(f"{len(rows)} replies to {len(set(groups))} questions; people pass {sum(people)}.")
    print(run.conclusion)
    show_searches(Screen(), run)
    print("| | Agreement | Kappa | False passes | False fails | Against GPT-4 |")
    for name, own in passes.items():
        found = agreement(list(map(CheckedReply, own, people, lengths, groups)))
        figures = found.agreement, found.kappa, found.false_passes, found.false_fails
        gap = interval(compare(agreed[name], agreed["GPT-4"], groups).gain, signed=True)
        print("|", " | ".join([name, *map(interval, figures), gap]), "|")


def wrong_gold(arguments):
    lines = [line for line in lines_of(arguments.file) if line["domain"] == arguments.domain]
    labels, chance = sorted({line["intent"] for line in lines}), random.Random(0)
    rows = [
        {"id": str(at), "input": line["text"], "expected": line["intent"]}
        for at, line in enumerate(lines)
    ]
    changed = set()
    for row in chance.sample(rows, len(rows) // 10):
        row["expected"] = chance.choice([label for label in labels if label != row["expected"]])
        changed.add(row["id"])

    def report(name, listed, among):
        hits, wrong = len(listed & changed), len(among & changed)
        print(
            f"{name}: lists {len(listed)} of {len(among)}, with {hits} of the {wrong} changed. "
            f"Precision {hits / max(1, len(listed)):.2f}, recall {hits / wrong:.2f}."
        )

    dataset = promptlift.load_dataset(rows)
    train = train_side(dataset)
    ids = {row.id for row in train}
    report("Train rows alone", ids - {row.id for row in without_doubtful_gold(train)}, ids)
    model = arguments.model or SMALL_MODEL
    run = promptlift.benchmark(dataset, model=model, repeats=1, limit=arguments.rows)
    frame = run.to_pandas()
    scored = set(frame["id"])
    print(run.conclusion)
    report("After the run", {each.id for each in run.doubtful_gold}, scored)
    report("Every row that the model fails", set(frame[frame.quality < 1]["id"]), scored)


class Scripted(Provider):
    """Both prompts are right on 60% of rows. As a judge, it often passes a padded wrong reply."""

    kind, name, description, identity, concurrency = "compatible", "scripted", "", "scripted", 1

    def __init__(self, seed):
        self.seed = seed

    def draw(self, *about):
        return random.Random(repr((self.seed, about))).random()

    def send(self, request):
        first, last = request.messages[0]["content"], request.messages[-1]["content"]
        if "<reply>" in last:
            false_passes = 0.5 if PADDING in last else 0.1
            passes = "right" in last or self.draw(last) < false_passes
            return Reply(
                json.dumps({"verdict": "pass" if passes else "fail", "explanation": "So."})
            )
        # On three rows in ten, each prompt has its own luck.
        luck = self.draw(last, first if self.draw("apart", last) < 0.3 else "")
        return Reply(("right" if luck < 0.6 else "wrong") + PADDING * ("length" in first))

    def close(self):
        pass


def questions(count) -> Dataset:
    rows = [
        {"input": f"Question {n}", "expected": f"Fact {n}", "split": "test"} for n in range(count)
    ]
    return promptlift.load_dataset(rows, grader="exact_match")


def scripted_run(dataset, seed, **options):
    def open_model(spec, ledger, provider=None):
        return Model(spec, ledger, provider or Scripted(seed))

    job = Job.of(dataset="rows", repeats=1, **options)
    with Experiment(job, dataset, open_model=open_model) as experiment:
        return experiment.run()


def longer_rival(arguments):
    dataset, prompts = questions(300), ["Answer.", "Answer at length."]
    alone = corrected = 0
    for seed in range(arguments.trials):
        options = {"kind": "compare", "prompt_text": prompts, "judge": "correct", "cache": False}
        run_id = scripted_run(dataset, seed, **options).run_id
        verdicts = {case.id: "right" in case.reply for case in promptlift.sample_replies(run_id)}
        rival = promptlift.add_verdicts(run_id, verdicts).results[1]
        alone += rival.uncorrected.verdict == "better"
        corrected += rival.verdict == "better"
    print(
        f"`better` in {arguments.trials} trials: {alone} by the judge alone, {corrected} corrected."
    )


def overhead(arguments):
    """The CPU time that a judge adds to a run, with the cache on disk and empty."""
    rows = arguments.rows or 3000
    dataset, seconds = questions(rows), {}
    for trial, judge in enumerate((None, None, "correct")):  # The first warms up.
        with TemporaryDirectory() as os.environ["PROMPTLIFT_HOME"]:
            started = time.process_time()
            scripted_run(dataset, trial, judge=judge)
            seconds[judge] = time.process_time() - started
    print(f"{1000 * (seconds['correct'] - seconds[None]) / rows:.2f} ms for each judge's call.")


PARTS = {
    "agreement": judges_against_people,
    "wrong-gold": wrong_gold,
    "longer-rival": longer_rival,
    "overhead": overhead,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--model")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--budget", type=int, default=80)
    parser.add_argument("--untuned", action="store_true")
    parser.add_argument("--domain", default="banking")
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.file:
        PARTS[arguments.part](arguments)
    else:
        with TemporaryDirectory() as os.environ["PROMPTLIFT_HOME"]:
            PARTS[arguments.part](arguments)
