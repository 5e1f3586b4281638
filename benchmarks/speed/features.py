"""The section that times every other command, on a small project and on a large one."""

import json
import sys
from pathlib import Path

from benchmarks.speed import task
from benchmarks.speed.bench import COSTS, PROMPTLIFT, Bench, Timing, table

SMALL_ROWS, LARGE_ROWS, STORED_RUNS = 100, 5000, 300
OPTIMIZERS = ("race", "native", "mipro", "gepa", "bootstrap", "all")
COMPARED = "zero-shot-cot,retrieved-few-shot"

IN_PYTHON = """
import json, sys, promptlift
for temperature in range(int(sys.argv[2])):
    promptlift.benchmark(**json.loads(sys.argv[1]), temperature=temperature / 1000)
"""


class Project:
    """A dataset and a run store. No command is spared a call by an earlier one."""

    def __init__(self, bench: Bench, rows: int, stored_runs: int) -> None:
        self.bench, self.home = bench, bench.fresh_home()
        self.options = self._options(task.rows_file(bench.folder, rows))
        self.flags = [
            word
            for name, value in self.options.items()
            for word in (f"--{name.replace('_', '-')}", value)
        ]
        self._benchmark_in_python(self._options(task.rows_file(bench.folder, 20)), stored_runs)

    def commands(self) -> dict[str, list[object]]:
        measuring = [*self.flags, "--yes"]
        return {
            "datasets show": ["datasets", "show", self.options["dataset"]],
            "benchmark --dry-run": ["benchmark", *measuring, "--dry-run"],
            **{
                f"optimize --algo {name}": ["optimize", *measuring, "--algo", name]
                for name in OPTIMIZERS
            },
            "run": ["run", self._experiment_file(), "--yes"],
            "compare": ["compare", *measuring, "--techniques", COMPARED],
            "check": ["check", "--against", "latest", "--yes"],
            "runs": ["runs"],
            "runs show": ["runs", "show", "latest"],
            "leaderboard": ["leaderboard"],
            "report": ["report", "latest"],
            "export --to promptfoo": ["export", "latest", "--to", "promptfoo", "--out", "foo"],
            "export --to python": ["export", "latest", "--to", "python", "--out", "python"],
        }

    def timings(self) -> dict[str, Timing]:
        timings = {}
        for name, words in self.commands().items():
            self._forget_replies()
            timings[name] = self.bench.time([PROMPTLIFT, *words], self.home)
        self._forget_replies()
        return timings | {"promptlift.benchmark()": self._benchmark_in_python(self.options, 1)}

    def _options(self, rows: Path) -> dict[str, object]:
        server = {"model": "instant", "base_url": self.bench.server.url}
        return {"dataset": str(rows), "task": task.INSTRUCTION, "repeats": 1, **server}

    def _experiment_file(self) -> Path:
        grid = dict(self.options, optimizers=["native"], seeds=[0, 1])
        grid["datasets"], grid["models"] = [grid.pop("dataset")], [grid.pop("model")]
        path = self.home / "grid.yaml"
        path.write_text(json.dumps(grid))
        return path

    def _benchmark_in_python(self, options: dict[str, object], times: int) -> Timing:
        command = [sys.executable, "-c", IN_PYTHON, json.dumps(options | {"yes": True}), times]
        return self.bench.time(command, self.home)

    def _forget_replies(self) -> None:
        for path in self.home.glob("cache.db*"):
            path.unlink()


def features(bench: Bench) -> None:
    rows, runs = bench.rows(LARGE_ROWS), bench.rows(STORED_RUNS)
    small, large = Project(bench, SMALL_ROWS, 0).timings(), Project(bench, rows, runs).timings()
    table(
        f"Every command: {SMALL_ROWS} rows, then {rows:,} rows with {runs} runs stored",
        ["Command", *(f"{size}: {cost}" for size in ("Small", "Large") for cost in COSTS)],
        ([f"`{name}`", *small[name].costs, *large[name].costs] for name in small),
    )
