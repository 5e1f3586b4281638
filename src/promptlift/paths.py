"""Where promptlift keeps its files."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent


def home() -> Path:
    """The folder of this project's runs, cached replies and imported datasets."""
    return Path(os.environ.get("PROMPTLIFT_HOME") or ".promptlift")


def user_cache() -> Path:
    """The folder of what is built once for all projects: converted models and the sandbox."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "promptlift"


def bundled(kind: str) -> Path:
    """A folder of shipped data: inside the wheel, or at the top of a checkout."""
    in_wheel = PACKAGE / "bundled" / kind
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent.parent / kind
