"""Importing a sample of a Hugging Face dataset, and loading it."""

from collections.abc import Sequence
from pathlib import Path

from promptlift.data.dataset import Dataset
from promptlift.data.hub import import_sample
from promptlift.data.source import load_dataset


def import_hf(
    name: str,
    *,
    from_dir: str | Path | None = None,
    rows: int = 200,
    seed: int = 0,
    config: str | None = None,
    split: str | None = None,
    input: str | Sequence[str] = (),
    expected: str | Sequence[str] = (),
) -> Dataset:
    """Import a seeded sample of a preset, or of any dataset on the Hub, and load it.

    The sample is saved under `PROMPTLIFT_HOME`, and goes by its name from then on. Its licence
    and paper are in `about`.

    Args:
        name: A preset's name, or a dataset's id on the Hub.
        from_dir: A folder with a copy of the dataset, to read in place of the Hub.
        rows: The size of the sample.
        seed: Seeds the sample.
        config: The dataset's configuration on the Hub.
        split: Its split. By default, the first of test, validation and train that has gold.
        input: The column or columns that the model reads.
        expected: The column or columns of right answers.

    Example:
        dataset = promptlift.import_hf("gsm8k", rows=500)
    """
    saved_as = import_sample(
        name,
        from_dir=from_dir,
        rows=rows,
        seed=seed,
        config=config,
        split=split,
        input=input,
        expected=expected,
    )
    return load_dataset(saved_as)
