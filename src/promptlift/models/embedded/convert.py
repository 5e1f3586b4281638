"""Turn a folder of Llama or Granite safetensors into one GGUF file with 8-bit weights."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Teaches numpy the bfloat16 that most checkpoints use.
import numpy as np
from safetensors import safe_open

from promptlift.models.call import ModelError
from promptlift.models.embedded.card import read_json

Q8_0 = gguf.GGMLQuantizationType.Q8_0
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
EACH_DIGIT = {"type": "Digits", "individual_digits": True}
SPLITTERS = {"smollm": [EACH_DIGIT, BYTE_LEVEL], "gpt-2": [BYTE_LEVEL]}
"""GGUF's names for the ways in which a tokenizer splits text into words."""

Tensors = Iterator[tuple[str, np.ndarray]]


def convert(folder: Path, target: Path) -> None:
    check_supported(folder)
    config = read_json(folder / "config.json")
    tokenizer = read_json(folder / "tokenizer.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_vocabulary(writer, tokenizer, config["vocab_size"])
    _add_chat_format(writer, folder, tokenizer)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def check_supported(folder: Path) -> None:
    if not (folder / "config.json").exists() or not (folder / "tokenizer.json").exists():
        raise ModelError(
            f"{folder} lacks config.json or tokenizer.json. Give a folder as Transformers saves "
            "it, or a GGUF file as local/PATH.gguf."
        )
    config = read_json(folder / "config.json")
    if config.get("model_type") not in ("llama", "granite"):
        obstacle = f"its architecture is {config.get('model_type')}"
    elif config.get("rope_scaling") or config.get("attention_bias") or config.get("mlp_bias"):
        obstacle = "it uses scaled rotary embeddings or biases"
    elif not _splitter(read_json(folder / "tokenizer.json")):
        obstacle = "its tokenizer is of another kind"
    else:
        return
    raise ModelError(
        f"Only models built like SmolLM2 or Granite 3 are converted from safetensors, and "
        f"{obstacle}. Export it with `optimum-cli export openvino` and give that folder as "
        "local/FOLDER, or serve it with Ollama."
    )


def _splitter(tokenizer: dict[str, Any]) -> str | None:
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = [
        {key: value for key, value in step.items() if key != "trim_offsets"}
        for step in splitter.get("pretokenizers", [splitter])
    ]
    return next((name for name, known in SPLITTERS.items() if steps == known), None)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], size: int) -> None:
    tokens = [f"[unused {index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for token, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(tokenizer))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])


def _add_chat_format(writer: gguf.GGUFWriter, folder: Path, tokenizer: dict[str, Any]) -> None:
    settings = read_json(folder / "tokenizer_config.json")
    ids = {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    own_file = folder / "chat_template.jinja"
    template = own_file.read_text("utf-8") if own_file.exists() else settings.get("chat_template")
    if template:
        writer.add_chat_template(template)


def _add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = _tensors(folder)
    if config["model_type"] == "granite":
        tensors = _granite_as_llama(tensors, config)
    for key, weights in tensors:
        name = names.get_name(key, try_suffixes=(".weight",))
        if "q_proj" in key:
            weights = _interleave_halves(weights, config["num_attention_heads"])
        elif "k_proj" in key:
            weights = _interleave_halves(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)


def _tensors(folder: Path) -> Tensors:
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise ModelError(f"{folder} has no model.safetensors. Save the weights in that format.")
    for path in files:
        for key in safe_open(path, "numpy").keys():  # noqa: SIM118  Not a dict.
            # An open file keeps all that was read from it in memory.
            with safe_open(path, "numpy") as file:
                yield key, file.get_tensor(key).astype(np.float32)


def _granite_as_llama(tensors: Tensors, config: dict[str, Any]) -> Tensors:
    """Granite is a Llama with four constant factors, which can be multiplied into its weights."""
    head_size = config["hidden_size"] // config["num_attention_heads"]
    factors = {
        "embed_tokens": config["embedding_multiplier"],
        "q_proj": config["attention_multiplier"] * head_size**0.5,
        "o_proj": config["residual_multiplier"],
        "down_proj": config["residual_multiplier"],
        "norm": 1 / config["logits_scaling"],  # The last one, just before the output layer.
    }
    tied = config.get("tie_word_embeddings")
    for key, weights in tensors:
        layer = key.split(".")[-2]
        if tied and layer == "embed_tokens":
            yield "lm_head.weight", weights
        if not (tied and layer == "lm_head"):
            yield key, weights * factors.get(layer, 1)


def _interleave_halves(weights: np.ndarray, heads: int) -> np.ndarray:
    """GGUF rotates neighbouring rows of a head, where Transformers rotates its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)
