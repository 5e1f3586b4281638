"""What the engine must know of a model, beside its weights and tokenizer."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Card:
    window: int
    cached_values_per_token: int
    stop_ids: list[int]
    control_tokens: list[str]

    def save(self, folder: Path) -> None:
        (folder / "card.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Card":
        return cls(**json.loads((folder / "card.json").read_text()))
