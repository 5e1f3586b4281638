"""Building the guest into native code, once for each version of its sources and tools."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from wasmtime import Engine
from wasmtime.component import Component

from promptlift import paths
from promptlift.errors import PromptliftError
from promptlift.phrasing import clip

GUEST = Path(__file__).with_name("guest")


def compiled_guest(engine: Engine) -> Path:
    """The compiled guest in the user's cache, built now if it is not there."""
    folder = paths.user_cache() / "sandbox"
    target = folder / f"{_fingerprint()}.cwasm"
    if target.exists():
        return target
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds native code.
        with FileLock(folder / "build.lock"):
            if not target.exists():
                print("Building the code sandbox, once (about a minute)...", file=sys.stderr)
                _build(engine, target)
    except OSError as error:
        raise PromptliftError(
            f"Cannot build the code sandbox in {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a writable folder with 100 MB free."
        ) from error
    return target


def _sources() -> list[Path]:
    return sorted(path for path in GUEST.iterdir() if path.suffix in (".py", ".wit"))


def _fingerprint() -> str:
    tools = f"{version('wasmtime')} {version('componentize-py')} {platform.machine()}"
    sources = b"".join(path.read_bytes() for path in _sources())
    return hashlib.sha256(tools.encode() + sources).hexdigest()[:16]


def _build(engine: Engine, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        work = Path(name)
        for source in _sources():
            shutil.copy(source, work)
        _componentize(work)
        compiled = work / target.name
        compiled.write_bytes(Component.from_file(engine, work / "guest.wasm").serialize())
        compiled.replace(target)


def _componentize(work: Path) -> None:
    # An empty environment to look in keeps the host's packages out of the guest.
    (work / "empty" / "site-packages").mkdir(parents=True)
    tool = [sys.executable, "-c", "import componentize_py; componentize_py.script()"]
    arguments = ["-d", "runner.wit", "-w", "runner", "componentize", "harness", "-o", "guest.wasm"]
    environment = {**os.environ, "VIRTUAL_ENV": str(work / "empty")}
    done = subprocess.run(
        [*tool, *arguments], cwd=work, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise PromptliftError(
            f"Building the code sandbox failed: {clip(done.stderr[-600:], 600)} "
            "Reinstall componentize-py and try again."
        )
