"""The command line. A command parses, calls the library and prints.

Commands import the library inside their bodies, so that `--help` does not wait for it.
"""

import atexit
import gc
import logging
import os
import sys
import warnings
from contextlib import suppress

from promptlift.errors import PromptliftError

OPEN_FILES = 8192


def main(arguments: list[str] | None = None) -> None:
    _set_up_process()  # First, as it also speeds up the imports.
    from promptlift.cli.commands import app_for

    app = app_for(sys.argv[1:] if arguments is None else arguments)
    try:
        app(arguments, prog_name="promptlift")
    except (PromptliftError, OSError) as error:
        from promptlift.report.console import Screen

        Screen(stderr=True).line(f"Error: {error}", "red")
        sys.exit(2)


def _set_up_process() -> None:
    """Settings for a whole process, so a command may choose them and the library may not."""
    # A run keeps most of what it makes, and the collector would walk it again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Looking for plugins reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    warnings.filterwarnings("ignore", ".* using the `ReadOnly` qualifier")  # LiteLLM's types.
    logging.getLogger("dspy.clients.lm").setLevel(logging.ERROR)  # We count cut-off replies.
    if sys.platform != "win32":  # Each connection holds several files.
        from resource import RLIM_INFINITY, RLIMIT_NOFILE, getrlimit, setrlimit

        soft, hard = getrlimit(RLIMIT_NOFILE)
        if soft != RLIM_INFINITY and soft < OPEN_FILES:
            with suppress(ValueError):
                most = OPEN_FILES if hard == RLIM_INFINITY else min(OPEN_FILES, hard)
                setrlimit(RLIMIT_NOFILE, (most, hard))
