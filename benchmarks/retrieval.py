"""Lexical retrieval against a small embedding model, on train rows only.

Each row gets the eight nearest rows of other groups as demos, by each index in turn.

    python benchmarks/retrieval.py support-classification few-nerd
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from promptlift import load_dataset
from promptlift.data import Dataset, Example, sample
from promptlift.measure.runner import Runner
from promptlift.measure.statistics import compare
from promptlift.models import Ledger, Model, ModelSpec
from promptlift.models.embedded.runtime import ov
from promptlift.programs import from_technique
from promptlift.programs.retrieval import Index
from promptlift.report.wording import interval

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
DEMOS = 8
Ranking = Callable[[int], list[int]]


def lexical(texts: list[str]) -> Ranking:
    index = Index(tuple(texts))
    return lambda at: index.nearest(texts[at])


def embedded(texts: list[str]) -> Ranking:
    tokenizer = Tokenizer.from_file(hf_hub_download(EMBEDDER, "tokenizer.json"))
    tokenizer.no_padding()
    network = ov.Core().compile_model(hf_hub_download(EMBEDDER, "onnx/model.onnx"), "CPU")

    def vector(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = network(inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    vectors = np.array([vector(text) for text in texts])
    return lambda at: np.argsort(-vectors @ vectors[at]).tolist()


def scores(dataset: Dataset, rows: list[Example], rank: Ranking, model: Model) -> list[float]:
    program = from_technique("direct", dataset).changed(max_tokens=dataset.task.max_tokens)

    def score(row: Example) -> float:
        nearest: dict[str, Example] = {}
        for at in rank(dataset.train.index(row)):
            nearest.setdefault(dataset.train[at].group, dataset.train[at])
        shown = [other for other in nearest.values() if other.group != row.group][:DEMOS]
        demos = [{"values": {"input": s.input}, "reply": dataset.ideal_reply(s)} for s in shown]
        stage = program.stages["answer"].showing(demos[::-1])
        return Runner(program.with_stage("answer", stage), model.complete, dataset)(row).quality

    with ThreadPoolExecutor(model.concurrency) as pool:
        return list(pool.map(score, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    print(
        "| Train rows of | Rows | Lexical | Embeddings | Difference | Verdict |\n"
        + "|---" * 6
        + "|"
    )
    with Model(ModelSpec(name=MODEL), Ledger()) as model:
        for dataset in map(load_dataset, arguments.datasets):
            rows, texts = sample(dataset.train, arguments.limit), [r.input for r in dataset.train]
            ours, theirs = (scores(dataset, rows, i(texts), model) for i in (lexical, embedded))
            found = compare(theirs, ours, [row.group for row in rows])
            print(
                f"| `{dataset.name}` | {len(rows)} | {fmean(ours):.3f} | {fmean(theirs):.3f} | "
                f"{interval(found.gain, signed=True)} | {found.verdict} |"
            )
