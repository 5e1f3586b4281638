"""A long prompt, and scripted models that bill by length and need only some of it."""

import random
import re

from scripted import completion
from toy import on, parity

import promptlift


def rule(number):
    return (
        f"Rule {number}: " + "be courteous and patient with every customer, whatever they ask. " * 2
    )


def handbook(count=60):
    """Of 60 rules, about 2,000 tokens."""
    return "\n\n".join(rule(number).strip() for number in range(count))


def tickets(train=60, held_out=90, labelled=True):
    return [
        {"input": f"ticket #{n}#", "split": "train" if n < train else "test"}
        | ({"expected": parity(n)} if labelled else {})
        for n in range(train + held_out)
    ]


def sent(body):
    return "\n".join(message["content"] for message in body["messages"])


def billed(body, reply, thinking=0):
    return completion(reply, usage=(len(sent(body)) // 4, len(reply) // 4 + 1 + thinking))


def asked(body):
    """The ticket's number, or None for a proposer's request."""
    last = body["messages"][-1]["content"]
    found = re.findall(r"ticket #(\d+)#", last)
    return int(found[-1]) if found and "Define the label" not in last else None


def model(knows, noise=0.0):
    """It is right where `knows(text, ticket, body)`, but for noise, and otherwise says even."""

    def script(body):
        if (number := asked(body)) is None:
            return billed(body, "Mind the last digit.")
        answer = number if knows(sent(body), number, body) else 0
        return billed(body, parity(answer + (random.Random(sent(body)).random() < noise)))

    return script


def needing(*numbers, noise=0.0):
    return model(lambda text, *_: all(f"Rule {n}:" in text for n in numbers), noise)


def cheaper(server, rows=None, **options):
    options = {"goal": "cheaper", "repeats": 1} | on(server) | options
    return promptlift.optimize(rows or tickets(), **options)
