"""The child process that downloads and converts a model. On failure its last line says why."""

import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub import snapshot_download

from promptlift.models.call import ModelError
from promptlift.models.embedded.convert import check_supported, convert
from promptlift.models.embedded.exported import card_of, check_complete, is_exported
from promptlift.models.embedded.network import write_network
from promptlift.models.embedded.source import OPENVINO_FILES, SAFETENSORS_FILES, Source


def build(source: Source) -> None:
    source.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(source.folder / "lock"):
        if source.gguf.exists() and source.ready:
            return
        print(f"Preparing {source.name}. This happens once.", file=sys.stderr)
        if not source.ready:
            shutil.rmtree(source.network, ignore_errors=True)
        if not source.gguf.exists():
            folder = source.path or _download(source.name)
            if is_exported(folder):
                _make(source.network, card_of(folder).save)
                return
            _make(source.gguf, lambda target: convert(folder, target))
        _make(source.network, lambda target: write_network(source.gguf, target))


def _make(target: Path, write: Callable[[Path], None]) -> None:
    """The target appears whole or not at all."""
    if target.exists():
        return
    scratch = target.with_name("partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        write(scratch / target.name)
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch)


def _download(hub_id: str) -> Path:
    # The small files first: a model that cannot run is refused before its weights are fetched.
    folder = _fetch(hub_id, ["config.json", "tokenizer.json", "openvino_*.xml"])
    if is_exported(folder):
        check_complete(folder)
        return _fetch(hub_id, OPENVINO_FILES)
    check_supported(folder)
    return _fetch(hub_id, SAFETENSORS_FILES)


def _fetch(hub_id: str, patterns: list[str]) -> Path:
    try:
        return Path(snapshot_download(hub_id, allow_patterns=patterns))
    except Exception as error:
        raise ModelError(
            f"{hub_id} is not a local path and could not be downloaded from the Hugging Face Hub "
            f"({type(error).__name__}). Check the name and the network, set HF_TOKEN for a gated "
            "model, or give a GGUF file as local/PATH.gguf."
        ) from error


def main(name: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        build(Source(name))
    except ModelError as error:
        message = str(error)
    except OSError as error:
        message = f"Cannot convert {name}: {error}. Check the path and the free disk space."
    except Exception as error:
        message = (
            f"Cannot convert {name}: {type(error).__name__}: {error}. Check that it is a whole "
            "GGUF file or model's folder, or serve the model with Ollama."
        )
    else:
        return 0
    print("\n" + " ".join(message.split()))
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
