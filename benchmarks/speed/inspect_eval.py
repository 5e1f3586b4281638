"""The task under Inspect AI, in its own environment. Arguments: ROWS URL INSTRUCTION THREADS."""

import sys

import inspect_ai
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match
from inspect_ai.solver import generate, system_message

rows, url, instruction, threads = sys.argv[1:]
task = inspect_ai.Task(
    dataset=json_dataset(rows, FieldSpec(input="input", target="expected")),
    solver=[system_message(instruction), generate()],
    scorer=match("exact"),
)
[log] = inspect_ai.eval(
    task,
    model="openai-api/loopback/instant",
    model_base_url=url,
    max_connections=int(threads),
    display="none",
    log_realtime=False,
    log_samples=False,
)
print(log.results.scores[0].metrics["accuracy"].value)
