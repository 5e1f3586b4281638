"""Runs commands as whole processes in a scratch folder, and prints what they took."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.server import Server

PROMPTLIFT = str(Path(sys.executable).with_name("promptlift"))
COSTS = ["Wall (s)", "CPU (s)", "Peak (MB)"]


@dataclass
class Timing:
    wall: float
    cpu: float
    megabytes: float
    output: str

    @property
    def costs(self) -> list[str]:
        return [f"{self.wall:.2f}", f"{self.cpu:.2f}", f"{self.megabytes:.0f}"]


@dataclass
class Bench:
    folder: Path
    server: Server
    scale: float = 1.0
    """Shrinks every large input, to try the benchmark itself."""
    rounds: int = 5

    def rows(self, count: int) -> int:
        return max(10, int(count * self.scale) // 10 * 10)

    def fresh_home(self) -> Path:
        """An empty folder for a tool's cache and records."""
        return Path(tempfile.mkdtemp(dir=self.folder))

    def environment(self, home: Path) -> dict[str, str]:
        """A process gets no key, proxy or Python setting from this one."""
        own = {"HOME": str(home), "PROMPTLIFT_HOME": str(home), "PATH": os.environ["PATH"]}
        return own | {"OLLAMA_HOST": self.server.url.removesuffix("/v1")}

    def time(self, command: Sequence[object], home: Path, **settings: str) -> Timing:
        words, out, log = list(map(str, command)), home / "stdout", home / "stderr"
        with out.open("w") as stdout, log.open("w") as stderr:
            began = time.perf_counter()
            process = subprocess.Popen(
                words,
                cwd=home,
                env=self.environment(home) | settings,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - began
        if status:
            sys.exit(f"{' '.join(words)} failed:\n{out.read_text()}{log.read_text()}")
        return Timing(
            wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read_text()
        )

    def medians(self, measures: dict[str, Callable[[], Timing]]) -> dict[str, Timing]:
        """They take turns, so that a spell in which the machine is slow falls on all alike."""
        taken = [{name: run() for name, run in measures.items()} for _ in range(self.rounds)]
        by_wall = {
            name: sorted((each[name] for each in taken), key=lambda timing: timing.wall)
            for name in measures
        }
        return {name: timings[self.rounds // 2] for name, timings in by_wall.items()}


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n|---|{'--:|' * (len(headers) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
