"""How the rows of each public corpus become examples."""

from collections.abc import Callable

from pydantic import BaseModel, ConfigDict

from promptlift.data import conll, names
from promptlift.data.table import Record, lookup

USUAL_SPLITS = ("test", "validation", "train")


class Hub(BaseModel):
    """Where a corpus is, and how to read it: the `hub` key of a preset."""

    model_config = ConfigDict(extra="forbid")

    id: str
    config: str | None = None
    split: str | None = None
    revision: str | None = None
    conll_files: dict[str, str] = {}
    """Each split's raw file, for a corpus whose loading script `datasets` no longer runs."""
    converter: str | None = None
    tags: list[str] = []
    """The tag that each integer stands for."""
    entities: dict[str, list[str]] = {}
    """The entity types that go into each field of the answer."""


def hides_gold(records: list[Record], golds: list[str]) -> bool:
    """Whether a split leaves its answers out, as the test split of a contest does, often as -1."""
    golds = golds or names.called(records[0] if records else (), *names.GOLDS)
    hidden: tuple[object, ...] = (None, "", -1, "-1", [])
    return bool(golds) and all(lookup(row, name) in hidden for row in records for name in golds)


def entities(record: Record, hub: Hub) -> Record:
    tags = [hub.tags[tag] if isinstance(tag, int) else tag for tag in record["ner_tags"]]
    if fine := record.get("fine_ner_tags"):
        # Without B- tags, only a change of fine type shows where two neighbours meet.
        tags = [
            f"B-{tag}" if tag != "O" and now != before else tag
            for tag, now, before in zip(tags, fine, [0, *fine], strict=False)
        ]
    found = conll.tagged_entities(record["tokens"], tags)
    return {"input": " ".join(record["tokens"]), "expected": conll.entities(found, hub.entities)}


def final_number(record: Record, hub: Hub) -> Record:
    number = record["answer"].rpartition("####")[2].replace(",", "")
    return {"input": record["question"], "expected": int(number)}


def tested_function(record: Record, hub: Hub) -> Record:
    """The task with its first test, which names the function. The other tests stay hidden."""
    tests = record["test_list"]
    setup = [*record.get("test_imports", ()), record.get("test_setup_code", "")]
    if any("sys." in test for test in tests):
        setup.append("import sys")
    request = record["prompt"] if "prompt" in record else record["text"]
    return {
        "id": f"mbpp-{record['task_id']}",
        "input": f"{request.strip()}\nIt must pass this test:\n{tests[0]}",
        "expected": _unix_lines(record["code"]),
        "grader_options": {"tests": tests, "test_setup": _unix_lines("\n".join(setup))},
    }


def _unix_lines(code: str) -> str:
    return code.replace("\r\n", "\n").strip()


CONVERTERS: dict[str, Callable[[Record, Hub], Record]] = {
    converter.__name__: converter for converter in (entities, final_number, tested_function)
}
