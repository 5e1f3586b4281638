"""The sections that time one measurement: beside the peers, under load, and at size."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from benchmarks.speed import task
from benchmarks.speed.bench import COSTS, PROMPTLIFT, Bench, Timing, table
from benchmarks.speed.server import Server
from benchmarks.speed.tools import LISTED_MODEL, Trial

Tool = Callable[[Trial], Timing]
Row = list[object]
DELAY, MANY_IN_FLIGHT, CALLS_A_SECOND = 0.2, 64, 100
HOSTED = (
    *("openai/gpt-4o-mini", "openai/o3-mini", "azure/gpt-4o-mini"),
    *("anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash"),
)


def peers(bench: Bench, slow_peers: dict[str, Tool]) -> None:
    rows = bench.rows(2000)
    tools: dict[str, Tool] = {"dspy.Evaluate": Trial.dspy, **slow_peers}
    for tool in (Trial.promptlift, *tools.values()):
        tool(Trial.fresh(bench, 10))  # Compiles bytecode, and reads the tool's files from disk.
    fresh = partial(Trial.fresh, bench, rows)
    ours, theirs = fresh(), fresh()
    ours.promptlift()
    theirs.dspy(cache=True)
    timings = bench.medians(
        {
            "promptlift": lambda: fresh().promptlift(),
            "promptlift, again from its cache": ours.promptlift,
            "promptlift, with no two replies alike": lambda: fresh().promptlift(model=task.WORDY),
            "dspy.Evaluate": lambda: fresh().dspy(),
            "dspy.Evaluate, with its cache on": lambda: fresh().dspy(cache=True),
            "dspy.Evaluate, again from its cache": lambda: theirs.dspy(cache=True),
        }
    )
    timings |= {name: tool(fresh()) for name, tool in slow_peers.items()}
    fastest = min(timings[name].wall for name in tools)
    table(
        f"{rows:,} rows beside the peers",
        ["Tool", *COSTS, "Speed, where the fastest peer's first run is 1"],
        ([name, *each.costs, f"{fastest / each.wall:.2f}"] for name, each in timings.items()),
    )


def hosted(bench: Bench) -> None:
    counts = bench.rows(2000), 10

    def cells(model: str, rows: int) -> Row:
        tools = {
            tool.__name__: lambda tool=tool: tool(Trial.fresh(bench, rows), model=model)
            for tool in (Trial.promptlift, Trial.dspy)
        }
        ours, theirs = (timing.wall for timing in bench.medians(tools).values())
        return [f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}"]

    headers = ["{:,} rows: promptlift (s)", "dspy.Evaluate (s)", "Times as fast"]
    table(
        "Hosted models, each tool on the provider's own protocol",
        ["Model", *(header.format(rows) for rows in counts for header in headers)],
        ([f"`{name}`", *(cell for n in counts for cell in cells(name, n))] for name in HOSTED),
    )


def modules(bench: Bench) -> None:
    fresh = partial(Trial.fresh, bench, bench.rows(2000))
    timings = bench.medians(
        {
            "promptlift, with a model's name": lambda: fresh().module("instant"),
            "promptlift, with a `dspy.LM`": lambda: fresh().module(LISTED_MODEL),
            "dspy.Evaluate": lambda: fresh().dspy(),
        }
    )
    theirs = timings["dspy.Evaluate"].wall
    table(
        "The same DSPy module and metric in each tool",
        ["Tool", *COSTS, "Times as fast"],
        ([name, *each.costs, f"{theirs / each.wall:.2f}"] for name, each in timings.items()),
    )


def start(bench: Bench) -> None:
    commands = {
        "`promptlift --help`": lambda: bench.time([PROMPTLIFT, "--help"], bench.fresh_home()),
        "promptlift, 10 rows": lambda: Trial.fresh(bench, 10).promptlift(),
        "dspy.Evaluate, 10 rows": lambda: Trial.fresh(bench, 10).dspy(),
    }
    rows = ([name, *timing.costs] for name, timing in bench.medians(commands).items())
    table("Start-up", ["Command", *COSTS], rows)


def servers(bench: Bench) -> None:
    def row(name: str, rows: int, limit: int = 0) -> Row:
        with Server(DELAY, limit) as server:
            trial = replace(Trial.fresh(bench, rows), server=server, in_flight=MANY_IN_FLIGHT)
            timing = trial.promptlift()
        # A limited server starts with a second's calls in hand.
        least = max(DELAY, (rows - limit) / limit + DELAY if limit else 0)
        least = max(least, rows * DELAY / MANY_IN_FLIGHT)
        tally = trial.tally
        shares = [f"{least * tally.rate / rows:.0%}", f"{least / timing.wall:.0%}"]
        return [name, f"{rows:,}", *timing.costs, tally.refused, *shares]

    table(
        f"A server that takes {DELAY * 1000:.0f} ms a call, with {MANY_IN_FLIGHT} in flight",
        ["Rate limit", "Rows", *COSTS, "429s", "Of the possible rate", "With start-up"],
        [
            row("None", bench.rows(3200)),
            row(f"{CALLS_A_SECOND} calls a second", bench.rows(1000), CALLS_A_SECOND),
        ],
    )


def sizes(bench: Bench) -> None:
    def rows() -> Iterator[Row]:
        for count in (10_000, 100_000):
            trial = Trial.fresh(bench, bench.rows(count))
            for name in ("First run", "From the cache"):
                timing = trial.promptlift()
                each = f"{1000 * timing.wall / trial.rows:.2f}"
                yield [name, f"{trial.rows:,}", *timing.costs, each]

    table("Size", ["Run", "Rows", *COSTS, "For each row (ms)"], rows())
