"""Where a model's weights come from, and where their converted forms are kept."""

import hashlib
import os
import platform
import re
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from promptlift import paths
from promptlift.models.call import ModelError
from promptlift.models.embedded.card import Card

FORMAT = 2
"""Raise it when the conversion or the arithmetic changes, so that old replies are not reused."""

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.gguf)")
SAFETENSORS_FILES = ["*.json", "*.jinja", "model*.safetensors"]
OPENVINO_FILES = ["*.json", "*.jinja", "openvino_*.xml", "openvino_*.bin"]


class Source:
    """A GGUF file, or a folder or Hub id with safetensors or OpenVINO's own files."""

    def __init__(self, name: str) -> None:
        path = Path(name).expanduser()
        self.path = path.resolve() if name and path.exists() else None
        if not self.path and not HUB_ID.fullmatch(name):
            raise ModelError(
                f"There is no model at '{name}'. Give a GGUF file, a model's folder, "
                "or a Hub id such as HuggingFaceTB/SmolLM2-360M-Instruct."
            )
        self.name = str(self.path or name)
        version = f"{self.path.name}:{_fingerprint(self.path)}" if self.path else name
        self.identity = f"local/{version}@{FORMAT}"
        self.folder = paths.user_cache() / "models" / re.sub(r"[^\w.@-]", "--", self.identity)
        self.gguf = self.path if self.path and self.path.is_file() else self.folder / "model.gguf"
        self.network = self.folder / "openvino"

    @property
    def ready(self) -> bool:
        """Whether it can be loaded. The files of an exported model may have been deleted since."""
        if not self.network.exists():
            return False
        return (self.network / Card.load(self.network).location / "openvino_model.bin").exists()

    def build(self, cancelled: threading.Event) -> None:
        """Download and convert in a child process, which keeps native output and crashes away."""
        require_openvino()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.build", self.name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
        ) as child:
            output = ""
            while child.returncode is None and not cancelled.is_set():
                with suppress(subprocess.TimeoutExpired):
                    output, _ = child.communicate(timeout=0.1)
            child.kill()
        if child.returncode == 2:
            raise ModelError(output.splitlines()[-1])
        if child.returncode != 0:
            raise ModelError(
                f"The conversion of {self.name} was stopped. Check that the model's files are "
                "whole and that there is enough free memory, then try again."
            )


def gguf_path(name: str) -> Path:
    """The GGUF file of a model, built if need be. Ollama can load it."""
    source = Source(name)
    if not source.gguf.exists():
        source.build(threading.Event())
    if not source.gguf.exists():
        raise ModelError(f"{name} is in OpenVINO's own format, so it has no GGUF file.")
    return source.gguf


def require_openvino() -> None:
    if not find_spec("openvino_genai"):
        raise ModelError(
            "The embedded model needs the package openvino-genai, which is not installed. It is "
            "made for Linux on x86-64 or ARM64, Windows on x86-64 and Macs with Apple silicon, "
            f"up to Python 3.14. This is {platform.system()} on {platform.machine()}, with Python "
            f"{platform.python_version()}. Install it if you can, or choose another model, such "
            "as ollama/NAME or a hosted one."
        )


def _fingerprint(path: Path) -> str:
    """Changes when a file does, without reading gigabytes."""
    patterns = SAFETENSORS_FILES + OPENVINO_FILES
    files = {file for pattern in patterns for file in path.glob(pattern)} or {path}
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files)]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]
