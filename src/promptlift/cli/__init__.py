"""The command line. A command parses, calls the library and prints.

Commands import the library inside their bodies, so that `--help` does not wait for it.
"""

import atexit
import gc
import os
import sys

from promptlift.errors import PromptliftError


def main(arguments: list[str] | None = None) -> None:
    _spare_needless_work()  # First, as it also speeds up the imports.
    from promptlift.cli.commands import app

    try:
        app(arguments, prog_name="promptlift")
    except (PromptliftError, OSError) as error:
        from promptlift.report.console import Screen

        Screen(stderr=True).line(f"Error: {error}", "red")
        sys.exit(2)


def _spare_needless_work() -> None:
    """Settings for a whole process, so a command may choose them and the library may not."""
    # A run keeps most of what it makes, and the collector would walk it again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Looking for plugins reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
