"""A model server that costs next to nothing, in a process of its own."""

import asyncio
import json
import re
import subprocess
import sys
import time
import zlib
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

from benchmarks.speed import task

LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
RATE_LIMITED = {"error": {"message": "Rate limit reached.", "code": "rate_limit_exceeded"}}


@dataclass
class Tally:
    """What the server has seen since it was last asked."""

    answered: int = 0
    refused: int = 0
    first_call: float = 0.0
    last_reply: float = 0.0

    @property
    def rate(self) -> float:
        return self.answered / (self.last_reply - self.first_call)


class Server:
    """Takes `delay` seconds a call. With a `limit`, it answers 429 above that many a second."""

    def __init__(self, delay: float = 0.0, limit: float = 0.0) -> None:
        command = [sys.executable, "-m", __name__, str(delay), str(limit)]
        checkout = Path(__file__).parents[2]
        self._process = subprocess.Popen(command, cwd=checkout, stdout=subprocess.PIPE)
        assert self._process.stdout
        self._port = int(self._process.stdout.readline())
        self.url = f"http://127.0.0.1:{self._port}/v1"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()

    def tally(self) -> Tally:
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request("GET", "/tally")
        return Tally(**json.load(connection.getresponse()))


def reply(request: dict[str, Any], schema: dict[str, Any] | None, has_system: bool) -> str:
    """The task's answer, in whichever form the request asks for."""
    prompt = str(request["messages"]) if "messages" in request else str(request["contents"])
    label = task.answer(prompt)
    if schema:
        verdict = "pass" if re.search(rf"<reference>(\\n)?{label}", prompt) else "fail"
        known = {"label": label, "answer": {"label": label}, "verdict": verdict}
        fields = schema["properties"]
        names = [*fields, "remark"] if request.get("model") == task.WORDY else fields
        return json.dumps({name: known.get(name) or prose(prompt) for name in names})
    if "<label>" in str(request):
        return f"<label>\n{label}\n</label>"
    return label if has_system else prose(prompt)


def prose(prompt: str) -> str:
    """Stands for reasoning, and for a proposed instruction, so it differs with the prompt."""
    return f"{task.INSTRUCTION} Mind rule {zlib.crc32(prompt.encode())}."


def completion(request: dict[str, Any]) -> dict[str, Any]:
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    has_system = request["messages"][0]["role"] in ("system", "developer")
    message = {"role": "assistant", "content": reply(request, schema, has_system)}
    if "tools" in request:
        function = {"name": "route", "arguments": json.dumps({"queue": message["content"]})}
        call = {"id": "call", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    return {
        "id": "instant",
        "object": "chat.completion",
        "created": 1,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 70, "completion_tokens": 5, "total_tokens": 75},
    }


def claude_message(request: dict[str, Any]) -> dict[str, Any]:
    schema = request.get("output_config", {}).get("format", {}).get("schema")
    return {
        "id": "instant",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [{"type": "text", "text": reply(request, schema, "system" in request)}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 70, "output_tokens": 5},
    }


def gemini_content(request: dict[str, Any]) -> dict[str, Any]:
    schema = request.get("generationConfig", {}).get("responseJsonSchema")
    parts = [{"text": reply(request, schema, "systemInstruction" in request)}]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 70, "candidatesTokenCount": 5, "totalTokenCount": 75},
    }


PROTOCOLS = {b"/messages ": claude_message, b":generateContent ": gemini_content}


class Service:
    """What all connections share: the tally, and a bucket that holds a second's calls."""

    def __init__(self, delay: float = 0.0, limit: float = 0.0) -> None:
        self.delay, self.limit = delay, limit
        self.tally, self.tokens, self.filled = Tally(), limit, time.monotonic()

    def admits(self) -> bool:
        now = time.monotonic()
        self.tally.first_call = self.tally.first_call or now
        self.tokens = min(self.limit, self.tokens + (now - self.filled) * self.limit)
        self.filled = now
        if self.limit and self.tokens < 1:
            self.tally.refused += 1
            return False
        self.tokens -= 1
        return True


class Connection(asyncio.Protocol):
    def __init__(self, service: Service) -> None:
        self.service, self.received = service, b""

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, blank_line, body = self.received.partition(b"\r\n\r\n")
        length = LENGTH.search(head)
        if blank_line and len(body) >= (int(length[1]) if length else 0):
            self.received = b""
            self.handle(head, body)

    def handle(self, head: bytes, body: bytes) -> None:
        service = self.service
        if head.startswith(b"GET /tally"):
            self.send("200 OK", vars(service.tally))
            service.tally = Tally()
        elif head.startswith(b"GET"):  # The page looks for an Ollama.
            self.send("404 Not Found", {})
        elif not service.admits():
            self.send("429 Too Many Requests\r\nRetry-After: 1", RATE_LIMITED)
        elif service.delay:
            asyncio.get_running_loop().call_later(service.delay, self.answer, head, body)
        else:
            self.answer(head, body)

    def answer(self, head: bytes, body: bytes) -> None:
        respond = next((each for path, each in PROTOCOLS.items() if path in head), completion)
        self.send("200 OK", respond(json.loads(body)))
        self.service.tally.answered += 1
        self.service.tally.last_reply = time.monotonic()

    def send(self, status: str, document: dict[str, Any]) -> None:
        body = json.dumps(document)
        headers = f"Content-Type: application/json\r\nContent-Length: {len(body)}"
        self.transport.write(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}".encode())


async def serve(service: Service) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(service), "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(Service(*map(float, sys.argv[1:]))))
