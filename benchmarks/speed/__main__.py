"""Times promptlift beside its peers, and prints the tables of docs/speed.md. Linux only.

Run from the checkout: .venv/bin/python -m benchmarks.speed
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import scoring
from benchmarks.speed.bench import Bench
from benchmarks.speed.features import features, retrieval
from benchmarks.speed.server import Server
from benchmarks.speed.tools import Trial

SECTIONS = ["peers", "hosted", "modules", "start", "servers", "sizes", "features", "retrieval"]
NAMESPACE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
IS_OFFLINE = "SPEED_BENCHMARK_IS_OFFLINE"
INSPECT_VERSION = "from importlib.metadata import version; print(version('inspect-ai'))"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--promptfoo", default="promptfoo", help="its executable")
    parser.add_argument("--inspect", default="inspect", help="Inspect AI's executable, in a venv")
    parser.add_argument("--scale", type=float, default=1.0, help="shrink the inputs, for a trial")
    parser.add_argument("--rounds", type=int, default=5, help="how many runs a median is of")
    return parser.parse_args()


def go_offline() -> None:
    """Start again in a network namespace that has only loopback, if the system allows one."""
    if IS_OFFLINE in os.environ or not shutil.which("unshare"):
        return
    if subprocess.run([*NAMESPACE, "true"]).returncode == 0:
        os.execvpe("unshare", [*NAMESPACE, *sys.orig_argv], os.environ | {IS_OFFLINE: "1"})


def slow_peers(options: argparse.Namespace, bench: Bench) -> dict[str, scoring.Tool]:
    """The peers that are installed, by name and version."""
    if IS_OFFLINE not in os.environ:
        print("\nSkipped promptfoo and Inspect AI: they run only where `unshare -rn` works.")
        return {}

    def said(*command: str) -> str:
        return bench.time(command, bench.fresh_home()).output.split()[-1]

    found: dict[str, scoring.Tool] = {}
    if path := shutil.which(options.promptfoo):
        path = str(Path(path).absolute())
        found[f"promptfoo {said(path, '--version')}"] = partial(Trial.promptfoo, executable=path)
    else:
        print("\nSkipped promptfoo: `npm install promptfoo`, and name it with --promptfoo.")
    if path := shutil.which(options.inspect):
        python = str(Path(path).resolve().with_name("python"))
        name = f"Inspect AI {said(python, '-c', INSPECT_VERSION)}"
        found[name] = partial(Trial.inspect, python=python)
    else:
        print("\nSkipped Inspect AI: `pip install inspect-ai openai`, and name it with --inspect.")
    return found


def main() -> None:
    options = arguments()
    go_offline()
    print(
        f"{len(os.sched_getaffinity(0))} cores ({platform.machine()}), load average "
        f"{os.getloadavg()[0]:.1f} at the start, Python {platform.python_version()}, "
        f"DSPy {version('dspy')}."
    )
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        bench = Bench(Path(folder), server, options.scale, options.rounds)
        sections = {
            "peers": lambda bench: scoring.peers(bench, slow_peers(options, bench)),
            "hosted": scoring.hosted,
            "modules": scoring.modules,
            "start": scoring.start,
            "servers": scoring.servers,
            "sizes": scoring.sizes,
            "features": features,
            "retrieval": retrieval,
        }
        for name in options.only:
            sections[name](bench)


if __name__ == "__main__":
    main()
