"""What the engine must know of a model, beside its weights and tokenizer."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Card:
    window: int
    cached_values_per_token: int
    stop_ids: list[int]
    control_tokens: list[str]
    location: str = "."
    """The folder of the OpenVINO files, from the card's own."""

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "card.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Card":
        return cls(**read_json(folder / "card.json"))


def read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
