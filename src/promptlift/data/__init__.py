"""Datasets: reading rows, inferring their task, splitting and checking them."""

from promptlift.data.catalog import Listing, list_datasets
from promptlift.data.checks import Problem
from promptlift.data.dataset import About, ConstantScore, Dataset, Task
from promptlift.data.example import Example, sample
from promptlift.data.hub import import_hf
from promptlift.data.source import Preview, Source, load_dataset, preview

__all__ = [
    "About",
    "ConstantScore",
    "Dataset",
    "Example",
    "Listing",
    "Preview",
    "Problem",
    "Source",
    "Task",
    "import_hf",
    "list_datasets",
    "load_dataset",
    "preview",
    "sample",
]
