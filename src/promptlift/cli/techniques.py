"""The command that lists the techniques."""

from typing import Any

from promptlift.cli.app import AsJson, app, print_json, takes
from promptlift.options import TechniqueOptions


@app.command()
@takes(TechniqueOptions, without=("private",))
def techniques(as_json: AsJson = False, **options: Any) -> None:
    """List the techniques, with their figures where this model and dataset have a run."""
    from promptlift import api
    from promptlift.report.console import Screen
    from promptlift.report.techniques import show_techniques

    records = api.techniques(**options)
    if as_json:
        print_json(records)
    else:
        show_techniques(Screen(), records)
