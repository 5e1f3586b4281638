"""Turn a GGUF file into the OpenVINO folder that the engine loads."""

import shutil
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from promptlift.models.call import ModelError
from promptlift.models.embedded.card import Card
from promptlift.models.embedded.runtime import genai, ov

ARCHITECTURES = ("llama", "qwen2", "qwen3")


def write_network(source: Path, folder: Path) -> None:
    fields = {name: field.contents() for name, field in gguf.GGUFReader(source).fields.items()}
    _check_supported(fields)
    folder.mkdir()
    _card(fields).save(folder)
    # OpenVINO saves beside the file that it reads, and a user's folder is not ours to write in.
    scratch = folder.with_name("as-read")
    scratch.mkdir()
    copy = shutil.copyfile(source, scratch / "model.gguf")
    genai.ContinuousBatchingPipeline(
        copy, genai.SchedulerConfig(), "CPU", {"enable_save_ov_model": True}
    )
    genai.Tokenizer(copy, enable_save_ov_model=True)
    for part in scratch.glob("*tokenizer.*"):
        shutil.copy(part, folder)
    model = ov.Core().read_model(scratch / "openvino_model.xml")
    _scale_by_row(model)
    ov.save_model(model, folder / "openvino_model.xml", compress_to_fp16=False)


def _check_supported(fields: dict[str, Any]) -> None:
    if (architecture := fields["general.architecture"]) not in ARCHITECTURES:
        obstacle = f"its architecture is {architecture}, not one of {', '.join(ARCHITECTURES)}"
    elif fields.get("tokenizer.ggml.model") != "gpt2":
        obstacle = "its tokenizer is not a byte-level BPE"
    elif "tokenizer.chat_template" not in fields:
        obstacle = "it has no chat template"
    else:
        return
    raise ModelError(
        f"The embedded engine cannot run this model: {obstacle}. "
        "Choose another instruction-tuned model, or serve this one with Ollama."
    )


def _card(fields: dict[str, Any]) -> Card:
    prefix = f"{fields['general.architecture']}."
    shape = {name.removeprefix(prefix): value for name, value in fields.items()}
    heads = shape["attention.head_count"]
    head_size = shape.get("attention.key_length", shape["embedding_length"] // heads)
    cached_heads = shape["block_count"] * shape.get("attention.head_count_kv", heads)
    stops = ("tokenizer.ggml.eos_token_id", "tokenizer.ggml.eot_token_id")
    tokens = zip(fields["tokenizer.ggml.tokens"], fields["tokenizer.ggml.token_type"], strict=True)
    return Card(
        window=shape["context_length"],
        cached_values_per_token=2 * cached_heads * head_size,
        stop_ids=[fields[name] for name in stops if name in fields],
        control_tokens=[token for token, kind in tokens if kind == gguf.TokenType.CONTROL],
    )


def _scale_by_row(model: ov.Model) -> None:
    """Give 8-bit matrices one scale a row instead of one per 32 weights: it multiplies faster."""
    ops = ov.opset13
    for node in model.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not node.input(1).get_partial_shape().is_static:
            continue
        parts = _constants(node.input_value(1).get_node())
        if len(parts) != 4 or parts[0].get_element_type() != ov.Type.u8:
            continue
        levels, zeros, scales, _shape = (part.data for part in parts)
        weights = ((levels.astype(np.float32) - zeros) * scales).reshape(len(levels), -1)
        scale = np.abs(weights).max(axis=1, keepdims=True).clip(min=1e-12) / 127
        levels = ops.constant((np.round(weights / scale) + 128).astype(np.uint8))
        zero = ops.constant(np.full(scale.shape, 128, np.uint8))
        centred = ops.subtract(ops.convert(levels, "f32"), ops.convert(zero, "f32"))
        node.input(1).replace_source_output(ops.multiply(centred, ops.constant(scale)).output(0))


def _constants(node: ov.Node) -> list[Any]:
    if node.get_type_name() == "Constant":
        return [node]
    return [found for value in node.input_values() for found in _constants(value.get_node())]
