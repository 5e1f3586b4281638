"""A two-step DSPy program in a file of its own."""

import importlib.util
import sys

import pytest
from dspy_toy import SOURCE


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
