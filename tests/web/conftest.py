import pytest
from fastapi.testclient import TestClient
from visitor import Gate

from promptlift.web import create_app


@pytest.fixture
def client():
    with TestClient(create_app(), base_url="http://127.0.0.1:8642") as client:
        yield client


@pytest.fixture
def gated(serve):
    gates = []

    def start_gated(free):
        gates.append(Gate(free))
        return gates[-1], serve(gates[-1])

    yield start_gated
    for gate in gates:
        gate.opened.set()
