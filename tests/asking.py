"""Short ways to put requests to a model."""

from concurrent.futures import ThreadPoolExecutor

from promptlift.models import Request

SCHEMA = {
    "type": "object",
    "properties": {"reasoning": {"type": "string"}, "answer": {"type": "string"}},
    "required": ["reasoning", "answer"],
    "additionalProperties": False,
}


def ask(text="question", **settings):
    return Request([{"role": "user", "content": str(text)}], **settings)


def echo(body):
    return body["messages"][-1]["content"]


def ask_all(model, texts, **settings):
    """Each reply's text, or the error that took its place."""
    with ThreadPoolExecutor(model.concurrency) as pool:
        futures = [pool.submit(model.complete, ask(text, **settings)) for text in texts]
    return [future.exception() or future.result().text for future in futures]


def numbers(count):
    return [str(number) for number in range(count)]
