"""The commands that list, check and import datasets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from promptlift.cli.app import AsJson, app, print_json, takes
from promptlift.options import DataOptions

if TYPE_CHECKING:
    from promptlift.data import Dataset

datasets = typer.Typer(rich_markup_mode=None)
app.add_typer(datasets, name="datasets")


@datasets.callback(invoke_without_command=True)
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the datasets that go by name, or check one."""
    if context.invoked_subcommand:
        return
    from promptlift.data import list_datasets
    from promptlift.report.console import Screen

    if as_json:
        print_json(list_datasets())
    else:
        rows = ([each.name, each.kind, each.description] for each in list_datasets())
        Screen().table(["Dataset", "Kind", "Description"], rows)


@datasets.command()
@takes(DataOptions, without=("dataset",))
def show(
    dataset: Annotated[str, typer.Argument(help="A dataset's name, or the path of a file.")],
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Check a dataset before any money is spent on it."""
    from promptlift.running.loading import load_data

    print_summary(load_data(DataOptions.of(dataset=dataset, **options)), as_json)


@app.command()
def import_hf(
    name: Annotated[str, typer.Argument(help="A preset's name, or a dataset's id on the Hub.")],
    from_dir: Annotated[Path | None, typer.Option("--from", help="Read it from a folder.")] = None,
    rows: Annotated[int, typer.Option("--rows", "--limit", min=1, help="The sample's size.")] = 200,
    seed: Annotated[int, typer.Option(help="Seeds the sample.")] = 0,
    config: Annotated[str | None, typer.Option(help="The Hub dataset's configuration.")] = None,
    split: Annotated[str | None, typer.Option(help="The Hub dataset's split.")] = None,
    input: Annotated[
        list[str] | None, typer.Option(help="The column that the model reads.")
    ] = None,
    expected: Annotated[list[str] | None, typer.Option(help="The column of right answers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import a seeded sample of a Hugging Face dataset."""
    from promptlift import data

    imported = data.import_hf(
        name,
        from_dir=from_dir,
        rows=rows,
        seed=seed,
        config=config,
        split=split,
        input=input or (),
        expected=expected or (),
    )
    print_summary(imported, as_json)


def print_summary(dataset: "Dataset", as_json: bool) -> None:
    from promptlift.report.console import Screen
    from promptlift.report.datasets import show_dataset, summary_of

    if as_json:
        print_json(summary_of(dataset))
    else:
        show_dataset(Screen(), summary_of(dataset))
