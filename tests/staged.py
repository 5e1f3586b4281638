"""Runs a technique on the scripted server, with a script for each of its stages."""

import json
from dataclasses import dataclass

from toy import on, write_rows

import promptlift
from promptlift.records.store import Store

TASK = "Do the toy task."
QUESTION = "Ann has 12 pens and buys 30 more. How many has she?"


@dataclass
class Played:
    outcome: object
    bodies: list

    @property
    def stages(self):
        return [call.stage for call in self.outcome.calls]

    def seen(self, stage):
        """All the text that each call of a stage was sent."""
        calls = (call for call in self.outcome.calls if call.stage == stage)
        return ["\n".join(message["content"] for message in call.messages) for call in calls]


def play(serve, folder, technique, script, row=None, **options):
    """One held-out row, put through a technique that needs no train rows."""
    row = row or {"input": QUESTION, "expected": 42}
    server = serve(script)
    options = {"task": TASK, "grader": "numeric_close", "repeats": 1, "cache": False, **options}
    path = write_rows(folder, [row])
    run = promptlift.benchmark(path, technique=technique, **on(server), **options)
    return Played(first_outcome(run), server.requests)


def first_outcome(run):
    with Store() as store:
        return store.outcomes(run.run_id, len(run.results) - 1, 0)[0]


def schema_of(body):
    return body.get("response_format", {}).get("json_schema", {}).get("schema")


def reasoned(reasoning, answer):
    return json.dumps({"reasoning": reasoning, "answer": answer})


def step(tool, thought="Next.", **arguments):
    return json.dumps({"thought": thought, "action": {"tool": tool, "arguments": arguments}})
