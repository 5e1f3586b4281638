"""Optimize a two-step DSPy program, export the winner, and load it again with plain DSPy.

    python examples/rag.py [MODEL]

The catalogue and its questions are model-written. With no MODEL it uses a running Ollama, or
else the embedded model.
"""

import random
import re
import sys
from itertools import product

import dspy

import promptlift

NAMES, KINDS = ["Alder", "Birch", "Cedar", "Hazel", "Rowan"], ["tent", "stove", "lantern", "kettle"]
PRODUCTS = [f"{name} {kind}" for name, kind in product(NAMES, KINDS)]
FACTS = {
    "price": ("The {} costs {} euros.", "{} euros", range(20, 400)),
    "weight": ("The {} weighs {} grams.", "{} grams", range(200, 3000, 10)),
    "warranty": ("The warranty on the {} lasts {} months.", "{} months", range(6, 61, 6)),
    "delivery": ("Delivery of the {} takes {} days.", "{} days", range(2, 15)),
}
QUESTIONS = {
    "price": ["How much would I pay for the {}?", "Is the {} expensive? What does it go for?"],
    "weight": [
        "How heavy is the {}?",
        "I have to carry the {} all day. What will it add to my pack?",
    ],
    "warranty": ["If my {} breaks, how long am I covered?", "How long is the {} guaranteed?"],
    "delivery": ["If I order the {} now, how long must I wait?", "How soon can the {} be here?"],
}


def catalogue() -> tuple[list[str], list[dspy.Example]]:
    """The passages to search, and a question about each."""
    chance, passages, rows = random.Random(0), [], []
    for item, (topic, (sentence, answer, values)) in product(PRODUCTS, FACTS.items()):
        value, question = chance.choice(values), chance.choice(QUESTIONS[topic]).format(item)
        passages.append(sentence.format(item, value))
        row = dspy.Example(question=question, answer=answer.format(value), item=item)
        rows.append(row.with_inputs("question"))
    return passages, rows


PASSAGES, ROWS = catalogue()


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def retrieve(query: str, k: int = 4) -> list[str]:
    """The passages that share the most words with the query."""
    return sorted(PASSAGES, key=lambda passage: -len(words(passage) & words(query)))[:k]


class Rag(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.search = dspy.Predict(
            dspy.Signature("question -> product", "Name the product that the question is about.")
        )
        self.respond = dspy.Predict(
            dspy.Signature("passages, question -> answer", "Answer from the passages.")
        )

    def forward(self, question: str) -> dspy.Prediction:
        passages = retrieve(self.search(question=question).product)
        return self.respond(passages=" ".join(passages), question=question)


def same_amount(example: dspy.Example, pred: dspy.Prediction, trace: object = None) -> bool:
    """The answer gives the right number, and no other."""
    return re.findall(r"\d+", pred.answer) == re.findall(r"\d+", example.answer)


def main(model: str | None = None) -> None:
    lm = promptlift.lm(model, temperature=0, max_tokens=60)
    dspy.configure(lm=lm, adapter=dspy.JSONAdapter())

    # Questions about one product stay on one side of the split.
    data = promptlift.load_dataset(ROWS, metric=same_amount, group="item")
    run = promptlift.optimize(data, program=Rag(), model=lm, algo="bootstrap", repeats=1)
    print(run.conclusion)
    promptlift.export_run(run, "dspy", "rag-winner", arm="bootstrap", force=True)

    # From here on it is plain DSPy.
    loaded = Rag()
    loaded.load("rag-winner/program.json")
    held_out = [dspy.Example(row.columns).with_inputs("question") for row in data.held_out]
    evaluate = dspy.Evaluate(devset=held_out, metric=same_amount, max_errors=len(held_out) + 1)
    print(f"promptlift measured {run.arm('bootstrap').quality.value:.3f}.")
    print(f"Plain DSPy gives {evaluate(loaded).score / 100:.3f} with the exported state.")


if __name__ == "__main__":
    main(*sys.argv[1:])
