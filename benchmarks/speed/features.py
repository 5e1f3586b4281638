"""The sections that time each feature, at a usual size and at ten times that size."""

import csv
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.speed import task
from benchmarks.speed.bench import COSTS, Bench, Timing, table
from benchmarks.speed.project import Page, Project, call, flags

USUAL_ROWS, ROWS_PER_STORED_RUN, ROWS_PER_VERDICT = 300, 10, 3
TICKET_LENGTH = 400
LONG_PROMPT = "\n\n".join(
    [task.INSTRUCTION, *(f"Rule {number}: be kind to customer {number}." for number in range(12))]
)
ROUTE = {
    "name": "route",
    "parameters": {"type": "object", "properties": {"queue": {"enum": task.LABELS}}},
}
OWN_CODE = f"""
import dspy

module = dspy.Predict(dspy.Signature("input -> label", {task.INSTRUCTION!r}))


def is_right(example, pred, trace=None):
    return pred.label == example.expected
"""
OWN = {"program": "mine.py:module", "metric": "mine.py:is_right"}


class Job(NamedTuple):
    """A feature that calls a model."""

    kind: str
    options: dict[str, Any] = {}
    form: dict[str, Any] | None = {}
    """The page's fields, where they are not the options. None if the page does not offer it."""


class Step(NamedTuple):
    """A feature that works on what the jobs have stored."""

    command: str
    python: str | None = None
    page: str | None = None


FEATURES: dict[str, Job | Step] = {
    "`benchmark`": Job("benchmark"),
    "`--metric macro_f1`": Job("benchmark", {"metric": "macro_f1"}),
    "`--tools`": Job("benchmark", {"dataset": "calls.jsonl", "tools": "tools.json"}, None),
    "Own module and metric": Job("benchmark", OWN, None),
    "`optimize` of that module": Job("optimize", OWN, None),
    **{
        f"`optimize --algo {name}`": Job("optimize", {"algo": name})
        for name in ("race", "mipro", "gepa")
    },
    "`optimize --goal cheaper`": Job(
        "optimize",
        {"goal": "cheaper", "prompt": "long.txt"},
        {"goal": "cheaper", "prompt_text": LONG_PROMPT, "algo": "race"},
    ),
    "`compare --judge`": Job(
        "compare",
        {"judge": "correct", "technique": "re-reading"},
        {"judge": "correct", "techniques": "re-reading"},
    ),
    "Draw a sample for verdicts": Step(
        "verdicts --size {verdicts}",
        "promptlift.sample_replies(size={verdicts})",
        "/runs/latest/review?size={verdicts}",
    ),
    "Correct a run by verdicts": Step(
        "verdicts --verdicts filled.csv", "promptlift.add_verdicts('latest', 'filled.csv')"
    ),
    "`judge`": Job("judge", {"verdicts": "filled.csv"}, None),
    "`compare` with retrieval": Job(
        "compare", {"technique": "retrieved-few-shot"}, {"techniques": "retrieved-few-shot"}
    ),
    "`check`": Step("check --against latest --yes", "promptlift.check(against='latest', yes=True)"),
    "Show a result": Step("runs show", "promptlift.load_run().to_pandas()", "/runs/latest"),
    "`report`": Step("report", None, "/runs/latest/report.html"),
    **{
        f"`export --to {form}`": Step(
            f"export latest --to {form} --arm retrieved-few-shot --out {form}",
            f"promptlift.export_run('latest', '{form}', '{form}-2', arm='retrieved-few-shot')",
            f"/runs/latest/export/{form}.zip?arm=retrieved-few-shot",
        )
        for form in ("python", "promptfoo")
    },
    "List the runs": Step("runs", "promptlift.runs()", "/"),
    "`leaderboard`": Step("leaderboard", "promptlift.leaderboard()", "/leaderboard"),
}


class Costs(NamedTuple):
    command: Timing
    python: Timing | None
    page: float | None

    @property
    def cells(self) -> list[str]:
        seconds = self.command.cpu, self.python and self.python.cpu, self.page
        return [
            *("" if each is None else f"{each:.1f}" for each in seconds),
            f"{self.command.megabytes:.0f}",
        ]


class Tickets(Project):
    """A project with this many rows, and a history in proportion."""

    def __init__(self, bench: Bench, count: int) -> None:
        super().__init__(bench)
        self.verdicts = count // ROWS_PER_VERDICT
        self.model = {"model": "instant", "base_url": bench.server.url}
        self.shared = {"dataset": "rows.jsonl", "task": task.INSTRUCTION, "repeats": 1}
        rows = list(task.rows_in_english(count, TICKET_LENGTH))
        task.write(self.home / "rows.jsonl", rows)
        task.write(self.home / "few.jsonl", rows[:20])
        task.write(self.home / "calls.jsonl", map(with_tool_call, rows))
        (self.home / "tools.json").write_text(json.dumps([{"type": "function", "function": ROUTE}]))
        (self.home / "long.txt").write_text(LONG_PROMPT)
        (self.home / "mine.py").write_text(OWN_CODE)
        small_run = call("benchmark", self.shared | self.model | {"dataset": "few.jsonl"})
        self.python(f"for _ in range({count // ROWS_PER_STORED_RUN}): {small_run}")

    def costs(self, feature: Job | Step) -> Costs:
        return self._job(feature) if isinstance(feature, Job) else self._step(feature)

    def _job(self, job: Job) -> Costs:
        function, shared = ("check_judge", {}) if job.kind == "judge" else (job.kind, self.shared)
        options = shared | self.model | job.options
        seconds = None
        if job.form is not None:
            self.forget_replies()
            with self.page() as page:
                seconds = page.cpu(lambda: self._run_on(page, job))
        python = self.python(call(function, options))
        return Costs(self.command(job.kind, *flags(options), "--yes"), python, seconds)

    def _run_on(self, page: Page, job: Job) -> None:
        form = {"kind": job.kind, "model_name": "instant", "base_url": self.model["base_url"]}
        form |= {"input": "input", "expected": "expected"}
        form |= {"dataset": page.upload(self.home / "rows.jsonl")}
        page.run(self.shared | form | (job.form or job.options))

    def _step(self, step: Step) -> Costs:
        words, code, path = (each and each.format(verdicts=self.verdicts) for each in step)
        if "filled.csv" in words:
            self._give_verdicts()
        seconds = None
        if path:
            with self.page() as page:
                seconds = page.cpu(lambda: page.get(path))
        return Costs(self.command(*words.split()), code and self.python(code), seconds)

    def _give_verdicts(self) -> None:
        with (self.home / "verdicts.csv").open(encoding="utf-8-sig", newline="") as drawn:
            sample = list(csv.DictReader(drawn))
        with (self.home / "filled.csv").open("w", encoding="utf-8", newline="") as filled:
            writer = csv.DictWriter(filled, sample[0])
            writer.writeheader()
            for row in sample:
                is_right = row["reference"] in row["reply"]
                writer.writerow(row | {"verdict": "pass" if is_right else "fail"})


def with_tool_call(row: dict[str, str]) -> dict[str, Any]:
    return row | {"expected": {"name": ROUTE["name"], "arguments": {"queue": row["expected"]}}}


def features(bench: Bench) -> None:
    counts = bench.rows(USUAL_ROWS), bench.rows(10 * USUAL_ROWS)
    projects = [Tickets(bench, count) for count in counts]

    def row(name: str) -> list[str]:
        usual, large = (project.costs(FEATURES[name]).cells for project in projects)
        return [name, *(f"{a} / {b}" if a else "" for a, b in zip(usual, large, strict=True))]

    table(
        f"Each feature, on {counts[0]:,} / {counts[1]:,} rows",
        ["Feature", "Command (CPU s)", "Python (CPU s)", "Page (CPU s)", "Command's peak (MB)"],
        map(row, FEATURES),
    )


def retrieval(bench: Bench) -> None:
    def rows() -> Iterator[list[object]]:
        for count, length in ((500, 400), (5000, 400), (60, 100_000), (600, 100_000)):
            project, count = Project(bench), bench.rows(count)
            file = task.write(project.home / "rows.jsonl", task.rows_in_english(count, length))
            options = {"dataset": file, "task": task.INSTRUCTION, "repeats": 1}
            options |= {"model": "instant", "base_url": bench.server.url}
            options |= {"technique": "retrieved-few-shot"}
            timing = project.command("compare", *flags(options), "--yes")
            yield [f"{count:,}", f"{length:,}", *timing.costs[1:]]

    table("A `compare` with retrieval", ["Rows", "Characters in a row", *COSTS[1:]], rows())
