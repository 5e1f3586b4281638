import os
import re
import socket

import pytest
from hypothesis import settings
from scripted import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

OUTSIDE_SETTINGS = re.compile(
    r".*_(API_KEY|API_BASE|BASE_URL)|(LANGFUSE|OPENAI|PHOENIX|OTEL)_.*|COLUMNS"
)


@pytest.fixture(scope="session")
def dead_address():
    """A loopback address that refuses connections, held so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, dead_address):
    """Each test has its own home, no keys and no Ollama."""
    for name in filter(OUTSIDE_SETTINGS.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("PROMPTLIFT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OLLAMA_HOST", dead_address)
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")


@pytest.fixture
def short_backoff(monkeypatch):
    monkeypatch.setattr("promptlift.models.throttle.FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture
def serve():
    """Starts a scripted server: `serve(lambda body: "the reply")`."""
    servers = []

    def start(script):
        servers.append(Server(script))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
