"""One whole `optimize` on the embedded engine, and on Ollama serving the same weights.

It starts its own Ollama on loopback, with default settings. Each run has an empty cache.

    python benchmarks/against_ollama.py [path of ollama]
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from promptlift.models.embedded import gguf_path

WEIGHTS = "HuggingFaceTB/SmolLM2-360M-Instruct"
JOB = ["optimize", "--dataset", "entity-extraction-hard", "--algo", "mipro", "--repeats", "1"]
CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)


def timed_row(model: str, environment: dict[str, str]) -> str:
    command = [sys.executable, "-m", "promptlift", *JOB, "--model", model, "--json"]
    started = time.perf_counter()
    run = json.loads(subprocess.check_output(command, env=environment))
    seconds = time.perf_counter() - started
    baseline, found = (f"{arm['quality']['value']:.3f}" for arm in run["results"])
    verdict = run["results"][1]["verdict"]
    return f"| `{model}` | {seconds:.0f} | {run['calls']} | {baseline} | {found} | {verdict} |"


def main(ollama: str, folder: Path) -> None:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    environment = os.environ | {"OLLAMA_HOST": host, "PROMPTLIFT_HOME": str(folder / "runs")}
    own = environment | {"HOME": str(folder), "OLLAMA_NO_CLOUD": "1"}
    modelfile = folder / "Modelfile"
    modelfile.write_text(f'FROM {gguf_path(WEIGHTS)}\nTEMPLATE """{CHATML}"""\n')
    print("| Model | Seconds | Calls | Baseline | mipro | Verdict |\n" + "|---" * 6 + "|")
    print(timed_row(f"local/{WEIGHTS}", environment), flush=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([ollama, "serve"], env=own, **quiet) as server:
        try:
            while server.poll() is None and subprocess.call([ollama, "list"], env=own, **quiet):
                time.sleep(0.5)
            subprocess.check_call([ollama, "create", "smollm2", "-f", modelfile], env=own, **quiet)
            print(timed_row("ollama/smollm2", environment))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else "ollama", Path(scratch))
