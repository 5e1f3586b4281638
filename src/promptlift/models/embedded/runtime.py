"""OpenVINO, imported without the usage report that its import would send."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    """Make a module fail to import for a while, and leave the host's own copy as it was."""
    loaded = sys.modules.get(module)
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
        if loaded:
            sys.modules[module] = loaded


with _hidden("openvino_telemetry"):
    import openvino as ov
    import openvino_genai as genai

__all__ = ["genai", "ov"]
