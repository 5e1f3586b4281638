"""The example runs from its first line to its last, on a scripted Ollama."""

import json
import re
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "rag.py"


def reader(body):
    """It names the product, and once it is shown a demo it finds prices and weights."""
    text = body["messages"][-1]["content"]
    item = re.findall(r"(?:Alder|Birch|Cedar|Hazel|Rowan) \w+", text)[-1]
    if "passages" not in text:
        return json.dumps({"product": item})
    verb = "weighs" if re.search("heavy|pack", text) else "costs"
    found = len(body["messages"]) > 2 and re.search(rf"{item} {verb} (\d+)", text)
    return json.dumps({"answer": found[1] if found else "Plenty."})


def test_plain_dspy_gets_the_measured_score_from_the_export(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", serve(reader).host)
    done = subprocess.run([sys.executable, EXAMPLE], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines()[-2:] == [
        "promptlift measured 0.500.",
        "Plain DSPy gives 0.500 with the exported state.",
    ], done.stderr
