"""How long Chromium takes to open the pages of a large run: two arms, three repeats.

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
from toy import on, parity, parity_file, ticket
from visitor import served

import promptlift

PAGES = {"result": "", "rows": "/rows", "fixed rows, page 100": "/rows?show=fixed&page=100"}
LOADS = 5


def reply(body: dict) -> str:
    number = ticket(body)
    return parity(number) if body["messages"][0]["content"] == "New" and number % 9 else "even"


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROMPTLIFT_HOME"] = folder
        data, model = parity_file(Path(folder), 2 * rows), on(Server(reply))
        run = promptlift.compare(data, prompt_text=["Old", "New"], cache=False, yes=True, **model)
        print(f"{run.n:,} rows, {run.calls:,} replies, load average {os.getloadavg()[0]:.1f}")
        with served() as (_, url), chromium() as browser:
            page = browser.new_page()
            page.goto(url)
            for name, path in PAGES.items():
                seconds = []
                for _ in range(LOADS):
                    began = time.perf_counter()
                    assert page.goto(f"{url}/runs/{run.run_id}{path}").ok
                    seconds.append(time.perf_counter() - began)
                print(
                    f"{name}: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
