"""Datasets: reading rows, inferring their task, splitting and checking them."""

from promptlift.data.catalog import Listing, list_datasets
from promptlift.data.checks import Problem
from promptlift.data.dataset import Dataset
from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.example import Example, sample
from promptlift.data.hub import import_hf
from promptlift.data.reading import Preview, preview, values_of
from promptlift.data.scorer import ConstantScore
from promptlift.data.source import Source, load_dataset
from promptlift.data.task import About, Task

__all__ = [
    "About",
    "AmbiguousData",
    "Choice",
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
    "values_of",
]
