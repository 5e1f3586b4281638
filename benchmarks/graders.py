"""Grade the reference solutions of MBPP and GSM8K, which should all score 1, and spoilt copies.

Usage: python benchmarks/graders.py CORPORA
The folder holds mbpp/test.jsonl and gsm8k/test.jsonl.
"""

import argparse
import json
import re
import statistics
import time
from pathlib import Path
from typing import Any

from promptlift.grading import grade, sandbox


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def report(title: str, grader: str, calls: dict[int, dict[str, Any]], shown: int = 5) -> None:
    seconds, failures = [], {}
    for row, arguments in calls.items():
        start = time.perf_counter()
        score = grade(grader, **arguments)
        seconds.append(time.perf_counter() - start)
        if score is None or score.value < 1:
            failures[row] = score.reason if score else "The grader does not apply."
    median = statistics.median(seconds) * 1000
    print(f"{title}: {len(calls) - len(failures)} of {len(calls)}, median {median:.2f} ms a row")
    for row, reason in list(failures.items())[:shown]:
        print(f"  {row}: {reason}")


def mbpp(corpora: Path) -> None:
    sandbox.run_code("")  # The one-time build is not part of a row's time.
    calls = {
        row["task_id"]: {
            "output": f"```python\n{row['code']}\n```",
            "tests": row["test_list"],
            "test_setup": row["test_setup_code"],
        }
        for row in read_rows(corpora / "mbpp" / "test.jsonl")
    }
    report("MBPP", "unit_tests", calls)


def spoilt(steps: str, gold: int, question: str) -> str | None:
    """The solution with its last line's result replaced by another number of the question."""
    earlier, _, last = steps.strip().rpartition("\n")
    others = [number for number in re.findall(r"\d+", question) if int(number) != gold]
    result = re.compile(rf"(?<![\d.,])(?:{gold}|{gold:,})(?:\.0+)?(?![.,]?\d)")
    return f"{earlier}\n{result.sub(others[0], last)}" if others and result.search(last) else None


def gsm8k(corpora: Path) -> None:
    marked, unmarked, wrong = {}, {}, {}
    for line, row in enumerate(read_rows(corpora / "gsm8k" / "test.jsonl"), 1):
        steps, _, gold = row["answer"].rpartition("####")
        task = {"expected": int(gold.replace(",", "")), "input": row["question"]}
        marked[line] = {**task, "output": row["answer"]}
        unmarked[line] = {**task, "output": steps}
        if output := spoilt(steps, task["expected"], row["question"]):
            wrong[line] = {**task, "output": output}
    report("GSM8K", "numeric_close", marked)
    report("GSM8K without its #### line", "numeric_close", unmarked)
    report("The same with a wrong result, which should score 0", "numeric_close", wrong, shown=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora
    mbpp(folder)
    gsm8k(folder)
