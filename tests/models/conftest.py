from contextlib import ExitStack

import pytest

from promptlift.models import Ledger, Model, ModelSpec


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("promptlift.models.throttle.FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture
def model_at():
    """Opens a model on these servers, or, with none, by its name alone."""
    with ExitStack() as stack:

        def open_model(*servers, name="m", ledger=None, **options):
            urls = [getattr(server, "url", server) for server in servers]
            spec = ModelSpec(name=name, base_urls=urls, **options)
            return stack.enter_context(Model(spec, ledger or Ledger()))

        yield open_model
