"""The peer's own module under promptlift. Arguments: those of dspy_evaluate.py, less CACHE."""

import sys

import dspy

import promptlift

rows, url, instruction, threads, model = sys.argv[1:]
run = promptlift.benchmark(
    rows,
    program=dspy.Predict(dspy.Signature("input -> label", instruction)),
    metric=lambda row, prediction, trace=None: prediction.label == row.expected,
    model=dspy.LM(model, model_type="chat", api_base=url, api_key="none")
    if "/" in model
    else model,
    base_url=[] if "/" in model else url,
    concurrency=int(threads),
    repeats=1,
    yes=True,
)
print(run.arm().quality.value)
