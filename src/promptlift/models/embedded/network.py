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
TOKENIZERS = ("smollm", "qwen2", "gpt-2")
"""OpenVINO reads others too, but splits their text by the wrong rule."""


def write_network(source: Path, folder: Path) -> None:
    reader = gguf.GGUFReader(source)
    fields = {name: field.contents() for name, field in reader.fields.items()}
    _check_supported(fields, tensors={tensor.name for tensor in reader.tensors})
    _card(fields).save(folder)
    # OpenVINO saves beside the file that it reads, and a user's folder is not ours to write in.
    scratch = folder.with_name("as-read")
    scratch.mkdir()
    # The tokenizer's reader would load a second copy of all the weights that it finds.
    _write_without_weights(reader, scratch / "vocabulary.gguf")
    tokenizer = genai.Tokenizer(scratch / "vocabulary.gguf", enable_save_ov_model=True)
    copy = shutil.copyfile(source, scratch / "model.gguf")
    genai.ContinuousBatchingPipeline(
        copy, tokenizer, genai.SchedulerConfig(), "CPU", enable_save_ov_model=True
    )
    core = ov.Core()
    parts = {path.stem: core.read_model(path) for path in scratch.glob("*.xml")}
    _scale_by_row(parts["openvino_model"])
    _lift_length_limit(parts["openvino_tokenizer"])
    if fields["tokenizer.ggml.pre"] == "gpt-2":
        _split_as_gpt2(parts["openvino_tokenizer"])
    for name, part in parts.items():
        ov.save_model(part, folder / f"{name}.xml", compress_to_fp16=False)


def _check_supported(fields: dict[str, Any], tensors: set[str]) -> None:
    if (architecture := fields["general.architecture"]) not in ARCHITECTURES:
        obstacle = f"its architecture is {architecture}, not one of {', '.join(ARCHITECTURES)}"
    elif (tokenizer := fields.get("tokenizer.ggml.pre")) not in TOKENIZERS:
        obstacle = f"its tokenizer is {tokenizer}, not one of {', '.join(TOKENIZERS)}"
    elif "rope_freqs.weight" in tensors or f"{architecture}.rope.scaling.factor" in fields:
        obstacle = "it uses scaled rotary embeddings"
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


def _write_without_weights(reader: gguf.GGUFReader, target: Path) -> None:
    writer = gguf.GGUFWriter(target, "llama")
    for name, field in reader.fields.items():
        if name.startswith("tokenizer."):
            writer.add_key_value(name, field.contents(), *field.types)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def _scale_by_row(model: ov.Model) -> None:
    """Give 8-bit matrices one scale a row instead of one per 32 weights: it multiplies faster."""
    for node in model.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not node.input(1).get_partial_shape().is_static:
            continue
        parts = _constants(node.input_value(1).get_node())
        if len(parts) != 4 or parts[0].get_element_type() != ov.Type.u8:
            continue
        levels, zeros, scales, _shape = (part.data for part in parts)
        weights = ((levels.astype(np.float32) - zeros) * scales).reshape(len(levels), -1)
        node.input(1).replace_source_output(_quantized(weights).output(0))


def _quantized(weights: np.ndarray) -> ov.Node:
    ops = ov.opset13
    low = weights.min(axis=1, keepdims=True, initial=0)
    high = weights.max(axis=1, keepdims=True, initial=1e-12)
    scale = (high - low) / 255
    zero = np.round(-low / scale)
    levels = (np.round(weights / scale) + zero).clip(0, 255)
    stored = (ops.convert(ops.constant(part.astype(np.uint8)), "f32") for part in (levels, zero))
    return ops.multiply(ops.subtract(*stored), ops.constant(scale))


def _lift_length_limit(tokenizer: ov.Model) -> None:
    """As OpenVINO builds it, a tokenizer silently keeps only the last 8,192 tokens."""
    (limit,) = (node for node in tokenizer.get_ops() if node.get_type_name() == "Minimum")
    limit.output(0).replace(limit.input_value(0))


def _split_as_gpt2(tokenizer: ov.Model) -> None:
    """OpenVINO splits at punctuation, by GPT-2's rule, then twice at digits. Keep the second."""
    splits = [node for node in tokenizer.get_ordered_ops() if node.get_type_name() == "RegexSplit"]
    punctuation, _words, numbers, triples = splits
    for node in (punctuation, numbers, triples):
        for output, unsplit in zip(node.outputs(), node.input_values(), strict=False):
            output.replace(unsplit)


def _constants(node: ov.Node) -> list[Any]:
    if node.get_type_name() == "Constant":
        return [node]
    return [found for value in node.input_values() for found in _constants(value.get_node())]
