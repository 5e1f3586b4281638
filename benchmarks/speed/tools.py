"""How each tool is given the task. Every run is held to the expected calls and score."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed import task
from benchmarks.speed.bench import PROMPTLIFT, Bench, Timing
from benchmarks.speed.server import Server, Tally

HERE = Path(__file__).parent
IN_FLIGHT = 16
LISTED_MODEL = "openai/gpt-4o-mini"
"""A call costs DSPy less under a name that is in its price table."""


@dataclass
class Trial:
    """The task on this many rows. Trials with one home share a cache."""

    bench: Bench
    rows: int
    home: Path
    server: Server
    in_flight: int = IN_FLIGHT

    @classmethod
    def fresh(cls, bench: Bench, rows: int) -> "Trial":
        return cls(bench, rows, bench.fresh_home(), bench.server)

    def __post_init__(self) -> None:
        self.file = task.rows_file(self.bench.folder, self.rows)
        self.is_cached = False
        self.tally: Tally = self.server.tally()

    def promptlift(self, model: str = "instant") -> Timing:
        command = [PROMPTLIFT, "benchmark", "--dataset", self.file, "--task", task.INSTRUCTION]
        command += ["--model", model, "--labels", ",".join(task.LABELS), "--yes", "--json"]
        command += [] if "/" in model else ["--base-url", self.server.url]
        command += ["--repeats", 1, "--concurrency", self.in_flight]
        stem = model.partition("/")[0].upper()
        hosted = {f"{stem}_API_BASE": self._address(model), f"{stem}_API_KEY": "none"}
        timing = self.bench.time(command, self.home, **hosted)
        score = json.loads(timing.output)["results"][0]["quality"]["value"]
        self._verify("promptlift", score)
        return timing

    def dspy(self, cache: bool = False, model: str = LISTED_MODEL) -> Timing:
        command = [sys.executable, HERE / "dspy_evaluate.py", *self._arguments(model), cache, model]
        timing = self.bench.time(command, self.home, LITELLM_LOCAL_MODEL_COST_MAP="True")
        self._verify("dspy.Evaluate", float(timing.output.split()[-1]))
        return timing

    def module(self, model: str) -> Timing:
        command = [sys.executable, HERE / "dspy_module.py", *self._arguments(), model]
        timing = self.bench.time(command, self.home)
        self._verify("promptlift", float(timing.output.split()[-1]))
        return timing

    def inspect(self, python: str) -> Timing:
        command = [python, HERE / "inspect_eval.py", *self._arguments()]
        timing = self.bench.time(command, self.home, LOOPBACK_API_KEY="none")
        self._verify("Inspect AI", float(timing.output.split()[-1]))
        return timing

    def promptfoo(self, executable: str) -> Timing:
        self._configure_promptfoo()
        command = [executable, "eval", "-c", "config.json", "-j", self.in_flight]
        command += ["--no-cache", "--no-write", "--no-table", "--no-progress-bar", "--no-share"]
        timing = self.bench.time(
            command,
            self.home,
            PROMPTFOO_DISABLE_TELEMETRY="1",
            PROMPTFOO_DISABLE_UPDATE="1",
            PROMPTFOO_FAILED_TEST_EXIT_CODE="0",
        )
        passed = re.findall(r"([\d,]+) passed", timing.output)[-1]
        self._verify("promptfoo", int(passed.replace(",", "")) / self.rows)
        return timing

    def _configure_promptfoo(self) -> None:
        turns = [("system", task.INSTRUCTION), ("user", "{{input}}")]
        server = {"apiBaseUrl": self.server.url, "apiKey": "none"}
        config = {
            "prompts": [json.dumps([{"role": role, "content": text} for role, text in turns])],
            "providers": [{"id": "openai:chat:instant", "config": server}],
            "defaultTest": {"assert": [{"type": "equals", "value": "{{expected}}"}]},
            "tests": [{"vars": row} for row in task.rows(self.rows)],
        }
        (self.home / "config.json").write_text(json.dumps(config))

    def _address(self, model: str) -> str:
        is_azure = model.startswith("azure/")
        return self.server.url.replace("/v1", "/openai/v1") if is_azure else self.server.url

    def _arguments(self, model: str = "") -> list[object]:
        return [self.file, self._address(model), task.INSTRUCTION, self.in_flight]

    def _verify(self, tool: str, score: float) -> None:
        self.tally = self.server.tally()
        calls, self.is_cached = 0 if self.is_cached else self.rows, True
        if self.tally.answered != calls or abs(score - task.SCORE) > 1e-6:
            sys.exit(
                f"{tool} made {self.tally.answered} calls and scored {score}, "
                f"where {calls} and {task.SCORE} are right."
            )
