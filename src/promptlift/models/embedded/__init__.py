"""A real model inside this process: no key, no server, and no network after the download."""

from promptlift.models.embedded.model import Embedded
from promptlift.models.embedded.source import gguf_path

__all__ = ["Embedded", "gguf_path"]
