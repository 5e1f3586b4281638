"""A small task with known answers, scripted models for it, and the command line in process."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from promptlift.cli import main

HINT = "Mind the last digit."


def parity(number):
    return "odd" if number % 2 else "even"


def write_rows(folder, rows, name="rows.jsonl"):
    path = folder / name
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def parity_file(folder, count=120):
    """Tickets 0 and up, labelled even or odd. The second half is held out."""
    rows = (
        {
            "id": f"t{number}",
            "input": f"ticket #{number}#",
            "expected": parity(number),
            "split": "train" if number < count // 2 else "test",
        }
        for number in range(count)
    )
    return write_rows(folder, rows, "parity.jsonl")


def ticket(body):
    """The number of the ticket that a request asks about, or None for a proposer's request."""
    found = re.fullmatch(r"ticket #(\d+)#", body["messages"][-1]["content"])
    return found and int(found[1])


def label(name):
    return json.dumps({"label": name})


def teachable(body):
    """Says `even` to everything, until it is shown a demo or given the hint, which it proposes."""
    if (number := ticket(body)) is None:
        return f"Label the ticket even or odd. {HINT}"
    is_taught = len(body["messages"]) > 2 or HINT in body["messages"][0]["content"]
    return label(parity(number) if is_taught else "even")


def on(server):
    return {"model": "scripted", "base_url": server.url}


def flags(server):
    return ["--model", "scripted", "--base-url", server.url]


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments):
    out, err, code = io.StringIO(), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Finished(code, out.getvalue(), err.getvalue())
