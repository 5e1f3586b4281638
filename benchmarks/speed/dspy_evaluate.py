"""The task under dspy.Evaluate. Arguments: ROWS URL INSTRUCTION THREADS CACHE MODEL."""

import json
import sys
from pathlib import Path

import dspy

rows, url, instruction, threads, cache, model = sys.argv[1:]
has_cache = cache == "True"
dspy.configure_cache(enable_disk_cache=has_cache, enable_memory_cache=has_cache)
lm = dspy.LM(model, model_type="chat", api_base=url, api_key="none", cache=has_cache)
dspy.configure(lm=lm, disable_history=True)
lines = Path(rows).read_text().splitlines()
evaluate = dspy.Evaluate(
    devset=[dspy.Example(json.loads(line)).with_inputs("input") for line in lines],
    metric=lambda row, prediction, trace=None: prediction.label == row.expected,
    num_threads=int(threads),
)
print(evaluate(dspy.Predict(dspy.Signature("input -> label", instruction))).score / 100)
