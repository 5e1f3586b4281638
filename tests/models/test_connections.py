"""How a request travels: once, through the right proxy, and only to a server that is trusted."""

import os
import signal
import ssl
import subprocess
import sys
from threading import Event

import pytest
from asking import ask, echo
from scripted import DROP, Raw, in_turn

from promptlift.models import CapReachedError, Ledger, ModelError
from promptlift.models.connection import BUNDLE_VARIABLES


@pytest.fixture
def secure_server(serve, tmp_path):
    """A server under a certificate for 127.0.0.1 that nothing trusts yet."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = serve(echo)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url, server.certificate = server.url.replace("http", "https"), certificate
    return server


def test_calls_share_a_connection(serve, model_at):
    server = serve(echo)
    model = model_at(server)
    assert [model.complete(ask(number)).text for number in range(3)] == ["0", "1", "2"]
    assert len(server.connections) == 1


def test_a_dropped_request_is_never_sent_again_past_the_cap(serve, model_at):
    server = serve(in_turn("first", DROP, "unpaid for"))
    model = model_at(server, ledger=Ledger(max_calls=2))
    model.complete(ask(1))
    with pytest.raises(CapReachedError):
        model.complete(ask(2))
    assert len(server.requests) == model.ledger.calls == 2


def test_a_connection_that_the_server_has_closed_costs_no_call(serve, model_at):
    server = serve(echo)
    model = model_at(server)
    model.complete(ask(1))
    server.hang_up()
    assert model.complete(ask(2)).text == "2"
    assert model.ledger.calls == 2


def test_many_calls_fit_in_a_process_with_few_files_and_leave_its_limit(serve):
    server = serve(lambda body: Event().wait(0.1) or echo(body))
    program = f"""
from resource import *
from concurrent.futures import ThreadPoolExecutor
from promptlift.models import *
setrlimit(RLIMIT_NOFILE, (64, getrlimit(RLIMIT_NOFILE)[1]))
model = Model(ModelSpec(name="m", base_urls=["{server.url}"], concurrency=64), Ledger(64))
requests = [Request([dict(role="user", content=str(number))]) for number in range(64)]
replies = ThreadPoolExecutor(64).map(model.complete, requests)
print(len({{reply.text for reply in replies}}), getrlimit(RLIMIT_NOFILE)[0])
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"64", b"64"]


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_only_a_trusted_certificate_is_taken(secure_server, model_at, monkeypatch, variable):
    for name in BUNDLE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ModelError, match="set SSL_CERT_FILE"):
        model_at(secure_server).complete(ask())
    monkeypatch.setenv(variable, str(secure_server.certificate))
    with pytest.raises(ModelError, match="localhost"):
        model_at(secure_server.url.replace("127.0.0.1", "localhost")).complete(ask())
    assert not secure_server.requests
    assert model_at(secure_server).complete(ask("hello")).text == "hello"


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_a_proxy_serves_other_hosts_but_not_loopback(serve, model_at, monkeypatch, variable):
    proxy, local = serve(lambda body: "by proxy"), serve(lambda body: "direct")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(variable, proxy.host.replace("//", "//me:hunter%32@"))
    assert model_at("http://model.invalid/v1").complete(ask()).text == "by proxy"
    assert proxy.paths == ["http://model.invalid/v1/chat/completions"]
    assert proxy.headers[0]["Proxy-Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert model_at(local).complete(ask()).text == "direct"


def test_a_malformed_proxy_keeps_its_password(model_at, monkeypatch):
    monkeypatch.setenv("http_proxy", "unknown://me:hunter2@127.0.0.1:port")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(ModelError, match="proxy") as raised:
        model_at("http://model.invalid/v1").complete(ask())
    assert "hunter2" not in str(raised.value)


def test_an_address_is_encoded_once(serve, model_at):
    server = serve(echo)
    model_at(f"{server.host}/my modèl/a%2Fb?version=1 2").complete(ask())
    assert server.paths == ["/my%20mod%C3%A8l/a%2Fb/chat/completions?version=1%202"]


def test_a_long_prompt_goes_whole(serve, model_at):
    text = "é\0" * 1_000_000
    assert model_at(serve(echo)).complete(ask(text)).text == text


def test_an_oversized_reply_is_refused(serve, model_at):
    server = serve(in_turn(Raw(headers={"Content-Length": 2**30})))
    with pytest.raises(ModelError, match="64 MB"):
        model_at(server).complete(ask())


def test_ctrl_c_ends_a_call_that_is_still_waiting(serve, model_at):
    heard, gave_up = Event(), Event()

    def interrupt(body):
        os.kill(os.getpid(), signal.SIGINT)
        if not heard.wait(10):
            gave_up.set()
        return "late"

    with pytest.raises(KeyboardInterrupt):
        model_at(serve(interrupt)).complete(ask())
    heard.set()
    assert not gave_up.is_set()
