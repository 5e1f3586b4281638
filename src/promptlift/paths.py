"""Where promptlift keeps its files."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent


def home() -> Path:
    """The folder of this project's runs, cached replies and imported datasets."""
    return Path(os.environ.get("PROMPTLIFT_HOME") or ".promptlift")


def make_folder(folder: Path) -> Path:
    """Make a folder and its parents. A new home is private to its user, and ignored by git."""
    if folder.absolute().is_relative_to(home().absolute()) and not home().exists():
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        (home() / ".gitignore").write_text("*\n")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def user_cache() -> Path:
    """The folder of what is built once for all projects: converted models and the sandbox."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "promptlift"


def bundled(kind: str) -> Path:
    """A folder of shipped data: inside the wheel, or at the top of a checkout."""
    in_wheel = PACKAGE / "bundled" / kind
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent.parent / kind
