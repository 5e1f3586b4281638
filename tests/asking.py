"""Short ways to put requests to a model."""

from concurrent.futures import ThreadPoolExecutor

from promptlift.models import Request

SCHEMA = {
    "type": "object",
    "properties": {"reasoning": {"type": "string"}, "answer": {"type": "string"}},
    "required": ["reasoning", "answer"],
    "additionalProperties": False,
}
TOOL = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": "Today's weather.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
    },
}
CALL = {
    "id": "call_1",
    "type": "function",
    "function": {"name": "weather", "arguments": '{"city": "Oslo"}'},
}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "How warm is it here?"}, IMAGE]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": "4 degrees"},
]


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
