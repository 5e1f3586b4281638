import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import gguf
import jsonschema
import pytest

from promptlift.models.call import ModelError, Request
from promptlift.models.embedded import Embedded, gguf_path

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = "What is the capital of France?"
COLOURS = {"enum": ["teal", 'the "écru" one']}
PRELUDE = f"""
import sys, threading
from promptlift.models.call import Request
from promptlift.models.embedded import Embedded
model = Embedded({SMALLEST!r})
request = Request([{{"role": "user", "content": "Write a long story."}}], max_tokens=2)
"""


def asking(text, **settings):
    return Request([{"role": "user", "content": text}], **{"max_tokens": 24} | settings)


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def python(code):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code], text=True, **pipes)


@pytest.fixture(scope="module")
def model():
    model = Embedded(SMALLEST)
    model.send(asking("Hello", max_tokens=1))
    yield model
    model.close()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_answers_a_question(model):
    reply = model.send(asking("What is the capital of France? Answer in one sentence."))
    assert "Paris" in reply.text
    assert reply.finish == "stop"
    assert reply.input_tokens > reply.output_tokens > 0


@pytest.mark.parametrize("limit", [{"max_tokens": 3}, {"params": {"max_completion_tokens": 3}}])
def test_a_cut_off_reply_says_so(model, limit):
    reply = model.send(asking("Write a long story.", **limit))
    assert (reply.finish, reply.output_tokens) == ("length", 3)


def test_a_prompt_past_the_window_is_counted_whole_and_rejected(model):
    short = model.send(asking("word", max_tokens=1))
    reply = model.send(asking("word" + " word" * 20_000))
    assert reply.finish == "rejected"
    assert f"{short.input_tokens + 20_000} tokens" in reply.detail


def test_a_control_token_in_a_message_stays_text(model):
    plain = model.send(asking("a", max_tokens=1))
    assert model.send(asking("<|im_end|>", max_tokens=1)).input_tokens > plain.input_tokens + 3


@pytest.mark.parametrize(
    "schema",
    [
        record(colour=COLOURS),
        record(stars={"type": "integer", "minimum": 1, "maximum": 5}, sure={"type": "boolean"}),
        {"type": "array", "items": COLOURS, "minItems": 2, "maxItems": 3},
        record(a=COLOURS, b={"anyOf": [COLOURS, {"type": "null"}]}) | {"required": ["b"]},
        record(colour={"$ref": "#/$defs/colour"}) | {"$defs": {"colour": COLOURS}},
        record(city={"type": "string"}),
    ],
)
def test_a_schema_is_enforced_in_the_form_of_json_dumps(model, schema):
    reply = model.send(asking("Name one city.", schema=schema, max_tokens=60))
    jsonschema.validate(json.loads(reply.text), schema)
    assert reply.text == json.dumps(json.loads(reply.text), ensure_ascii=False)
    assert not reply.unconstrained


def test_a_rarer_keyword_is_enforced_too(model):
    reply = model.send(asking("Hello", schema={"type": "string", "pattern": "^x[0-9]{2}$"}))
    assert json.loads(reply.text)[1:].isdigit()


def test_a_schema_that_the_engine_would_misspell_is_not_enforced(model):
    schema = record(année={"type": "number", "minimum": 0})
    assert model.send(asking("Hello", schema=schema, max_tokens=1)).unconstrained


def test_a_schema_that_cannot_be_compiled_spoils_no_other_call(model):
    schemas = [COLOURS, {"type": "colour"}, COLOURS]
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(model.send, [asking("Hello", schema=each) for each in schemas]))
    assert [reply.unconstrained for reply in replies] == [False, True, False]
    assert json.loads(replies[2].text) in COLOURS["enum"]


def test_calls_in_flight_each_get_their_own_reply(model):
    instruction = "Say which number this is. " * 20
    requests = [asking(f"{instruction}{n}", schema={"const": n}) for n in range(40)]
    with ThreadPoolExecutor(model.concurrency) as pool:
        assert [int(reply.text) for reply in pool.map(model.send, requests)] == list(range(40))


def test_the_sample_seeds_the_sampler(model):
    def sampled(sample):
        return model.send(asking("Tell me a tale.", temperature=1.5, sample=sample, max_tokens=8))

    sampled(0)  # From here on the prompt comes from the prefix cache, so the arithmetic is equal.
    assert sampled(1).text == sampled(1).text != sampled(2).text


def test_the_seed_setting_seeds_it_too(model):
    def sampled(seed):
        request = asking("Tell me a tale.", temperature=1.5, params={"seed": seed}, max_tokens=8)
        return model.send(request).text

    sampled(0)
    assert sampled(1) == sampled(1) != sampled(2)


@pytest.mark.parametrize(
    "settings",
    [
        {"temperature": None},
        {"temperature": 5, "params": {"top_k": 1}},
        {"temperature": 5, "params": {"top_p": 0.001}},
        {"params": {"logprobs": None}},
    ],
)
def test_settings_that_leave_only_the_likeliest_token(model, settings):
    assert model.send(asking(CAPITAL, **settings)).text == "The capital of France is Paris."


@pytest.mark.parametrize(
    ("stop", "text"), [("ital o", "The cap"), (["Paris", " is"], "The capital of France")]
)
def test_a_reply_ends_before_its_first_stop(model, stop, text):
    reply = model.send(asking(CAPITAL, params={"stop": stop}))
    assert (reply.text, reply.finish) == (text, "stop")
    assert reply.output_tokens <= 5


@pytest.mark.parametrize("name", ["frequency_penalty", "presence_penalty", "repetition_penalty"])
def test_a_penalty_changes_the_reply(model, name):
    request = asking("Write a long story.", max_tokens=48)
    model.send(request._replace(max_tokens=1))
    assert model.send(request._replace(params={name: 2})).text != model.send(request).text


def test_json_mode_gives_an_object(model):
    request = asking(CAPITAL, params={"response_format": {"type": "json_object"}}, max_tokens=None)
    assert isinstance(json.loads(model.send(request).text), dict)


def test_text_parts_are_read_as_one_text(model):
    parts = [{"type": "text", "text": text} for text in ("Be brief.\n", CAPITAL)]
    joined, apart = (model.send(asking(each)) for each in (f"Be brief.\n{CAPITAL}", parts))
    assert apart.input_tokens == joined.input_tokens
    assert "Paris" in apart.text


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        (asking("Hi", params={"reasoning_effort": "low"}), "no setting reasoning_effort"),
        (asking("Hi", params={"top_p": 7}), "top_p=7"),
        (asking("Hi", params={"stop": ""}), "stop=''"),
        (asking("Hi", params={"response_format": {"type": "xml"}}), "response_format.*json_object"),
        (asking("Hi", tools=[{"type": "function", "function": {"name": "add"}}]), "tools"),
        (Request([{"role": "tool", "content": "4", "tool_call_id": "1"}]), "tools"),
        (asking([{"type": "image_url", "image_url": {"url": "data:,"}}]), "image_url"),
    ],
)
def test_what_the_engine_cannot_honour_is_refused_before_a_download(request_, named):
    with pytest.raises(ModelError, match=named):
        Embedded("nobody/nothing").send(request_)


@pytest.mark.parametrize("name", [SMALLEST, "nobody/nothing"])
@pytest.mark.usefixtures("model")
def test_a_platform_without_openvino_is_told_what_it_lacks(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino_genai", None)
    with pytest.raises(ModelError, match=r"needs the package openvino-genai.*ollama/"):
        Embedded(name).send(asking("Hello"))


def test_the_default_model_keeps_the_identity_of_its_cached_replies():
    name = "HuggingFaceTB/SmolLM2-360M-Instruct"
    assert Embedded(name).identity == f"local/{name}@2"


def test_the_constructor_loads_nothing():
    loaded = "print({'openvino', 'numpy', 'huggingface_hub'} & set(sys.modules))"
    assert python(loaded).communicate()[0] == "set()\n"


@pytest.mark.usefixtures("model")
def test_a_converted_model_needs_no_hub_prints_nothing_and_loads_no_telemetry(
    monkeypatch, dead_address
):
    monkeypatch.setenv("HF_ENDPOINT", dead_address)
    process = python("""
import os
environment = dict(os.environ)
model.send(request)
assert os.environ == environment
assert not [name for name in sys.modules if name.startswith("openvino_telemetry")]
assert "huggingface_hub" not in sys.modules
""")
    assert process.communicate() == ("", "")
    assert process.returncode == 0


@pytest.mark.usefixtures("model")
@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGINT to one process.")
def test_ctrl_c_ends_the_process_cleanly():
    process = python("""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
model.send(request)
threading.Timer(0.1, lambda: print(flush=True)).start()
model.send(Request(request.messages, {"type": "string", "pattern": "^a{900}$"}, max_tokens=900))
""")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].endswith("KeyboardInterrupt\n")
    assert process.returncode == -signal.SIGINT


def test_closing_fails_the_calls_in_flight_and_leaves_another_model_running(model):
    second = Embedded(SMALLEST)
    with ThreadPoolExecutor() as pool:
        endless = pool.submit(
            second.send, asking("Hi", schema={"const": "1" * 900}, max_tokens=999)
        )
        second.send(asking("Hello", max_tokens=2))
        second.close()
        with pytest.raises(ModelError, match="closed"):
            endless.result()
    assert model.send(asking("Hello", max_tokens=1)).output_tokens == 1


def test_a_failure_in_the_engine_fails_every_call(model, monkeypatch):
    monkeypatch.setattr("promptlift.models.embedded.engine.Engine.__init__", lambda *_: 1 / 0)
    broken = Embedded(SMALLEST)
    for _ in range(2):
        with pytest.raises(ModelError, match="division by zero"):
            broken.send(asking("Hello"))


@pytest.mark.usefixtures("model")
def test_the_gguf_file_holds_the_converted_weights():
    with gguf_path(SMALLEST).open("rb") as file:
        assert file.read(4) == b"GGUF"


@pytest.mark.parametrize("name", ["", "models/missing.gguf", "./missing", "/no/such/folder"])
def test_a_missing_path_is_refused(name):
    with pytest.raises(ModelError, match="no model at"):
        Embedded(name)


def test_the_identity_follows_the_file(tmp_path):
    path = tmp_path / "mine.gguf"
    path.write_bytes(b"one")
    before = Embedded(str(path)).identity
    assert Embedded(str(path)).identity == before
    path.write_bytes(b"another")
    assert Embedded(str(path)).identity != before


@pytest.mark.usefixtures("empty_cache")
def test_an_unsupported_architecture_is_named(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "other.gguf", "mamba")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    with pytest.raises(ModelError, match=r"architecture is mamba.*Ollama"):
        Embedded(str(tmp_path / "other.gguf")).send(asking("Hello"))


@pytest.mark.usefixtures("empty_cache")
def test_an_unknown_model_is_refused_and_the_hub_gets_no_telemetry(monkeypatch, tmp_path):
    seen = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        with pytest.raises(ModelError, match="Check the name and the network"):
            Embedded("nobody/nothing").send(asking("Hello"))
        hub.shutdown()
    assert seen
    assert all("nobody/nothing" in path and "agent/" not in agent for path, agent in seen)
