"""The commands that show runs in a browser."""

from pathlib import Path
from typing import Annotated

import typer

from promptlift.cli.app import RunId, app


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8642,
) -> None:
    """Start the web page, for this machine only."""
    from promptlift import web

    with web.listen(port) as listener:
        host, port = listener.getsockname()
        print(f"promptlift is at http://{host}:{port} (Ctrl+C stops it)", flush=True)
        web.serve(listener)


@app.command()
def report(
    run_id: RunId = "latest",
    out: Annotated[Path | None, typer.Option(help="The file. Default: RUN.html.")] = None,
) -> None:
    """Write a run's result as one self-contained HTML file."""
    from promptlift.report.html import write_report

    print(write_report(run_id, out))
