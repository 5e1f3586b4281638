"""A user's own DSPy program, its rows, and a scripted model that DSPy can read."""

import json
import re

import dspy
from toy import HINT, parity

SOURCE = '''
from typing import Literal

import dspy


class Classify(dspy.Signature):
    """Say whether the digit is even or odd. Never guess."""

    ticket: str = dspy.InputField()
    digit: int = dspy.InputField()
    label: Literal["even", "odd"] = dspy.OutputField()


class Parity(dspy.Module):
    def __init__(self, base=10):
        super().__init__()
        self.base = base
        self.read = dspy.Predict("ticket -> digit: int")
        self.classify = dspy.Predict(Classify)

    def forward(self, ticket):
        return self.classify(ticket=ticket, digit=self.read(ticket=ticket).digit)


class Fragile(Parity):
    def forward(self, ticket):
        if "#7#" in ticket:
            raise KeyError("no such ticket")
        return super().forward(ticket)


def is_right(example, pred, trace=None):
    return pred.label == example.label


def app(ticket):
    print("thinking")
    return dspy.settings.lm(f"Plainly: {ticket}")[0]
'''


def tickets(count=40):
    return [
        {
            "ticket": f"ticket #{n}#",
            "label": parity(n),
            "split": "train" if n < count / 2 else "test",
        }
        for n in range(count)
    ]


def tagged(**fields):
    return "\n".join(f"<{name}>{value}</{name}>" for name, value in fields.items())


def teachable(body):
    """It says `even` until it is shown a demo or given the hint, which it proposes."""
    system, last = body["messages"][0]["content"], body["messages"][-1]["content"]
    if last.startswith("Plainly"):
        return parity(int(re.search(r"\d+", last)[0]))
    found = re.search(r"<ticket>\s*ticket #(\d+)#", last)
    if not found or "response_format" in body:
        asked = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        names = asked.get("properties", ())
        return json.dumps(dict.fromkeys(names, HINT)) if names else HINT
    if "<label>" not in system:
        return tagged(digit=found[1][-1])
    is_taught = len(body["messages"]) > 2 or HINT in system
    return tagged(label=parity(int(found[1])) if is_taught else "even")


def lm_at(server, name="scripted", **settings):
    return dspy.LM(
        f"openai/{name}", api_base=server.url, api_key="secret-key", model_type="chat", **settings
    )
