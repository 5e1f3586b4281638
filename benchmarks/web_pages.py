"""The CPU time that it takes to open a large run (two arms, three repeats) and a long list.

Run from the checkout: .venv/bin/python benchmarks/web_pages.py [ROWS]
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from chromium import chromium
from scripted import Server
from toy import on, parity, parity_file, teachable, ticket
from visitor import served_here

import promptlift
from promptlift.records.store import Store

RUNS = 1000
LOADS = 5


def reply(body: dict) -> str:
    number = ticket(body)
    return parity(number) if body["messages"][0]["content"] == "New" and number % 9 else "even"


def store_runs(folder: Path, rows: int) -> str:
    """Gives the id of the large run. The others are copies of a search that found demos."""
    model = on(Server(teachable))
    small = promptlift.optimize(parity_file(folder), algo="bootstrap", budget=60, **model)
    with Store() as store:
        for number in range(RUNS - 2):
            store.save(small.model_copy(update={"run_id": f"copy-{number}"}))
    data, model = parity_file(folder, 2 * rows), on(Server(reply))
    run = promptlift.compare(data, prompt_text=["Old", "New"], cache=False, yes=True, **model)
    print(f"{run.n:,} rows, {run.calls:,} replies, load average {os.getloadavg()[0]:.1f}")
    return run.run_id


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROMPTLIFT_HOME"] = folder
        run = f"/runs/{store_runs(Path(folder), rows)}"
        pages = {
            f"list of {RUNS:,} runs": "/",
            "result": run,
            "rows": f"{run}/rows",
            "fixed rows, page 100": f"{run}/rows?show=fixed&page=100",
            "one row": f"{run}/rows/5?show=fixed",
        }
        with served_here() as url, chromium() as browser:
            page, session = browser.new_page(), browser.new_browser_cdp_session()
            page.goto(f"{url}/help")

            def cpu_seconds() -> float:
                """Of this process, which holds the server, and of all of Chromium's."""
                processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
                return time.process_time() + sum(each["cpuTime"] for each in processes)

            for name, path in pages.items():
                seconds, own = [], time.process_time()
                for _ in range(LOADS):
                    began = cpu_seconds()
                    assert page.goto(url + path).ok
                    seconds.append(cpu_seconds() - began)
                median = statistics.median(seconds)
                own = (time.process_time() - own) / LOADS
                print(
                    f"{name}: first {seconds[0]:.2f} s, median {median:.2f} s, server {own:.2f} s"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
