"""A two-step DSPy program in a file of its own, and a scripted model that DSPy can read."""

import importlib.util
import sys

import pytest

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


@pytest.fixture
def code(tmp_path, monkeypatch):
    """The file `mine.py`, imported as its owner would."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SOURCE)
    spec = importlib.util.spec_from_file_location("mine", tmp_path / "mine.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "mine", module)
    spec.loader.exec_module(module)
    return module
