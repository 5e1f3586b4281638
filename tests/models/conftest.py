from contextlib import ExitStack

import pytest
from asking import echo
from scripted import in_turn

from promptlift.models import Ledger, Model, ModelSpec


@pytest.fixture(autouse=True)
def quick_retries(short_backoff):
    """No test in this folder waits long between attempts."""


@pytest.fixture
def model_at():
    """Opens a model on these servers, or, with none, by its name alone."""
    with ExitStack() as stack:

        def open_model(*servers, name="m", ledger=None, **options):
            urls = [getattr(server, "url", server) for server in servers]
            spec = ModelSpec(name=name, base_urls=urls, **options)
            return stack.enter_context(Model(spec, ledger or Ledger()))

        yield open_model


@pytest.fixture
def hosted(serve, model_at, monkeypatch):
    """Opens a hosted model whose address is a server that gives these responses in turn."""

    def start(name, *responses):
        server = serve(in_turn(*responses))
        stem = name.partition("/")[0].removesuffix("_ai").upper()
        monkeypatch.setenv(f"{stem}_API_BASE", server.host)
        monkeypatch.setenv(f"{stem}_API_KEY", "sk-secret")
        return server, model_at(name=name)

    return start


@pytest.fixture
def ollama(serve, monkeypatch):
    server = serve(echo)
    monkeypatch.setenv("OLLAMA_HOST", server.host)
    return server
