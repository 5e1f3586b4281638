"""The kinds of model that can be loaded, on a tiny Granite with random weights."""

import hashlib
import json
import shutil
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from promptlift.models.call import ModelError, Request
from promptlift.models.embedded import Embedded, gguf_path
from promptlift.models.embedded.chat import Chat
from promptlift.models.embedded.runtime import genai, ov
from promptlift.models.embedded.source import Source

TEXT = "In 20241 we've paid $3.50 (a<=b), or 1234567\n\n  écrus... 日本"
CONTROLS = ["<|end|>", "<|role|>"]
TEMPLATE = """
{%- if messages[0].role == 'assistant' %}{{ raise_exception('the user speaks first') }}{% endif %}
{{- strftime_now('%d %B %Y') }}
{%- for message in messages %}
<|role|>{% generation %}{{ message.content }}{% endgeneration %}{{ eos_token }}
{%- endfor %}
"""
WIDTH, HEAD = 128, 64
CONFIG = {
    "model_type": "granite",
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 256,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100.0,
    "tie_word_embeddings": True,
    "embedding_multiplier": 12.0,
    "attention_multiplier": 0.04,
    "residual_multiplier": 0.4,
    "logits_scaling": 8.0,
}
HELLO = Request([{"role": "user", "content": "Hello <|end|>"}], max_tokens=8)


def save_granite(folder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=CONTROLS, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([TEXT], trainer)
    tokenizer.save(str(folder / "tokenizer.json"))
    size = tokenizer.get_vocab_size()
    settings = {"bos_token": "<|end|>", "eos_token": "<|end|>", "chat_template": TEMPLATE}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    (folder / "config.json").write_text(json.dumps(CONFIG | {"vocab_size": size}))
    rng = np.random.default_rng(0)
    weights = {"embed_tokens": rng.normal(0, 0.05, (size, WIDTH))}
    for name in ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"):
        weights[name] = rng.normal(1, 0.2, WIDTH)
    for name, rows in {"q": WIDTH, "k": HEAD, "v": HEAD, "o": WIDTH}.items():
        weights[f"layers.0.self_attn.{name}_proj"] = rng.normal(0, 0.2, (rows, WIDTH))
    for name in ("gate", "up", "down"):
        weights[f"layers.0.mlp.{name}_proj"] = rng.normal(0, 0.15, (WIDTH, WIDTH))
    stored = {f"model.{key}.weight": w.astype(ml_dtypes.bfloat16) for key, w in weights.items()}
    save_file(stored, folder / "model.safetensors")


def granite_logits(folder, ids):
    """Granite's forward pass, with its four constants where the architecture has them."""
    stored = load_file(folder / "model.safetensors")
    w = {key.split(".")[-2]: value.astype(float).T for key, value in stored.items()}

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + CONFIG["rms_norm_eps"]) * w[name]

    def rotate(x):
        angles = np.outer(range(len(ids)), CONFIG["rope_theta"] ** -(np.arange(0, HEAD, 2) / HEAD))
        turned = (x[:, : HEAD // 2] + 1j * x[:, HEAD // 2 :]) * np.exp(1j * angles)
        return np.hstack([turned.real, turned.imag])

    def attend(query, x):
        scores = rotate(query) @ rotate(x @ w["k_proj"]).T * CONFIG["attention_multiplier"]
        shares = np.tril(np.exp(scores))
        return shares / shares.sum(-1, keepdims=True) @ x @ w["v_proj"]

    state = w["embed_tokens"].T[ids] * CONFIG["embedding_multiplier"]
    x = norm(state, "input_layernorm")
    heads = np.hstack([attend(query, x) for query in np.hsplit(x @ w["q_proj"], 2)])
    state += heads @ w["o_proj"] * CONFIG["residual_multiplier"]
    x = norm(state, "post_attention_layernorm")
    gate = x @ w["gate_proj"]
    inner = gate / (1 + np.exp(-gate)) * (x @ w["up_proj"])
    state += inner @ w["down_proj"] * CONFIG["residual_multiplier"]
    return norm(state, "norm") @ w["embed_tokens"] / CONFIG["logits_scaling"]


def ask(name, request=HELLO):
    with closing(Embedded(str(name))) as model:
        return model.send(request)._replace(seconds=0)


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def granite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("granite")
    save_granite(folder)
    gguf_path(str(folder))
    return folder


@pytest.fixture
def exported(granite, tmp_path):
    """The files that optimum-intel writes."""
    folder = tmp_path / "exported"
    shutil.copytree(granite, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    for file in Source(str(granite)).network.glob("openvino_*"):
        shutil.copy(file, folder)
    return folder


@pytest.fixture
def hub(exported, tmp_path, monkeypatch):
    """Serves `exported` under any name, and lists the files that were fetched."""
    fetched = []
    commit = "a" * 40

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = self.path.split("?")[0]
            if "/resolve/" in path:
                body = (exported / path.split("/")[-1]).read_bytes()
            elif "/tree/" in path:
                files = [
                    {"type": "file", "path": file.name, "size": file.stat().st_size, "oid": commit}
                    for file in exported.iterdir()
                ]
                body = json.dumps(files).encode()
            else:
                files = [{"rfilename": file.name} for file in exported.iterdir()]
                body = json.dumps({"id": "any/name", "sha": commit, "siblings": files}).encode()
            self.send_response(200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            fetched.append(self.path.split("/")[-1])
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield fetched
        server.shutdown()


def test_converted_granite_computes_granites_logits(granite):
    ids = np.arange(2, 42)
    graph = Source(str(granite)).network / "openvino_model.xml"
    inputs = {"input_ids": [ids], "attention_mask": [ids > 0], "position_ids": [ids - 2]}
    arrays = {name: np.array(value, np.int64) for name, value in inputs.items()}
    logits = ov.Core().compile_model(graph, "CPU")(arrays | {"beam_idx": np.zeros(1, np.int32)})
    expected = granite_logits(granite, ids)
    assert np.abs(logits[0][0] - expected).mean() < 0.04 * expected.std()


def test_granite_gets_its_own_tokens_and_the_same_date_every_day(granite):
    chat = Chat(genai.Tokenizer(Source(str(granite)).network), CONTROLS)
    own = Tokenizer.from_file(str(granite / "tokenizer.json"))
    expected = own.encode(f"01 January 2025<|role|>{TEXT}<|end|>").ids
    assert chat.encode([{"role": "user", "content": TEXT}]) == expected


def test_messages_that_the_template_refuses_spoil_no_other_call(granite):
    with closing(Embedded(str(granite))) as model:
        with pytest.raises(ModelError, match="the user speaks first"):
            model.send(Request([{"role": "assistant", "content": "Hello"}]))
        assert model.send(HELLO).output_tokens


def test_a_request_without_limits_is_greedy_and_ends_with_the_window(granite):
    request = HELLO._replace(schema={"const": "z" * 300}, temperature=None, max_tokens=None)
    reply = ask(granite, request)
    assert (reply.finish, reply.input_tokens + reply.output_tokens) == ("length", 256)


def test_an_exported_folder_runs_where_it_lies(granite, exported):
    before = sorted(exported.iterdir())
    assert ask(exported) == ask(granite)
    assert sorted(exported.iterdir()) == before
    assert not list(Source(str(exported)).folder.rglob("*.bin"))


def test_the_identity_follows_exported_weights(exported):
    before = Embedded(str(exported)).identity
    (exported / "openvino_model.bin").write_bytes(b"other")
    assert Embedded(str(exported)).identity != before


def test_an_exported_model_on_the_hub_runs_and_is_fetched_again_if_deleted(
    granite, exported, hub, tmp_path
):
    (exported / "model.safetensors").write_bytes(b"not needed")
    expected = ask(granite)
    assert ask("maker/exported") == expected
    shutil.rmtree(tmp_path / "hub")
    assert ask("maker/exported") == expected
    assert hub.count("openvino_model.bin") == 2
    assert "model.safetensors" not in hub


def test_an_incomplete_export_is_refused_before_its_weights_are_fetched(exported, hub):
    (exported / "openvino_tokenizer.xml").unlink()
    with pytest.raises(ModelError, match=r"lacks openvino_tokenizer\.xml.*optimum-cli"):
        ask("maker/incomplete")
    assert "openvino_model.bin" not in hub


def test_other_safetensors_are_refused_with_the_way_to_export_them(granite, tmp_path):
    shutil.copy(granite / "tokenizer.json", tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "gemma"}')
    with pytest.raises(ModelError, match=r"architecture is gemma.*optimum-cli export openvino"):
        ask(tmp_path)
