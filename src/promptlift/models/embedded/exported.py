"""A model that is in OpenVINO's own format already. It runs from where it lies."""

import math
from pathlib import Path
from typing import Any

from promptlift.models.call import ModelError
from promptlift.models.embedded.card import Card, read_json
from promptlift.models.embedded.runtime import genai, ov

GRAPHS = ["openvino_model.xml", "openvino_tokenizer.xml", "openvino_detokenizer.xml"]
WINDOW_NAMES = ("max_position_embeddings", "n_positions", "seq_length", "max_seq_len")
EXPORT = "Export it with `optimum-cli export openvino --task text-generation-with-past`."


def is_exported(folder: Path) -> bool:
    return any(folder.glob("openvino_*model.xml"))


def check_complete(folder: Path) -> None:
    if missing := [name for name in ("config.json", *GRAPHS) if not (folder / name).exists()]:
        raise ModelError(
            f"{folder} lacks {' and '.join(missing)}, so it is no whole text model. {EXPORT}"
        )


def card_of(folder: Path) -> Card:
    check_complete(folder)
    tokenizer = genai.Tokenizer(folder)
    if not tokenizer.get_original_chat_template():
        raise ModelError(f"{folder} has no chat template. Choose an instruction-tuned model.")
    return Card(
        window=_window(folder),
        cached_values_per_token=_cached_values_per_token(folder),
        stop_ids=_stop_ids(folder, tokenizer),
        control_tokens=_control_tokens(folder),
        location=str(folder),
    )


def _window(folder: Path) -> int:
    config = read_json(folder / "config.json")
    config |= config.get("text_config") or {}
    if window := next(filter(None, map(config.get, WINDOW_NAMES)), None):
        return window
    raise ModelError(
        f"{folder / 'config.json'} does not say how many tokens the model can read. "
        "Add that number as max_position_embeddings."
    )


def _cached_values_per_token(folder: Path) -> int:
    """Each state of the graph is one layer's keys or values. Only its batch and length vary."""
    states = ov.Core().read_model(folder / GRAPHS[0]).get_variables()
    if not states:
        raise ModelError(f"The model in {folder} keeps no cache of keys and values. {EXPORT}")
    shapes = (state.get_info().data_shape for state in states)
    return sum(math.prod(size.get_length() for size in shape if size.is_static) for shape in shapes)


def _stop_ids(folder: Path, tokenizer: genai.Tokenizer) -> list[int]:
    named = _optional(folder / "generation_config.json").get("eos_token_id")
    ids = {tokenizer.get_eos_token_id(), *(named if isinstance(named, list) else [named])}
    return sorted(ids - {None, -1})


def _control_tokens(folder: Path) -> list[str]:
    added = [
        *_optional(folder / "tokenizer.json").get("added_tokens", []),
        *_optional(folder / "tokenizer_config.json").get("added_tokens_decoder", {}).values(),
    ]
    return sorted({token["content"] for token in added if token["special"]})


def _optional(path: Path) -> dict[str, Any]:
    return read_json(path) if path.exists() else {}
