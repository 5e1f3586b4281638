"""A loopback server that speaks OpenAI's, Ollama's, Anthropic's and Gemini's APIs from a script.

A script takes a request's body and returns the reply's text, a `Raw` response, or `DROP`.
"""

import json
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread

INPUT_TOKENS, OUTPUT_TOKENS = 10, 5
DROP = object()


@dataclass
class Raw:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content, finish="stop", usage=(INPUT_TOKENS, OUTPUT_TOKENS), **message):
    choice = {"role": "assistant", "content": content, **message}
    return Raw(
        body={
            "id": "scripted",
            "object": "chat.completion",
            "created": 1,
            "model": "scripted",
            "choices": [{"index": 0, "message": choice, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": usage[0],
                "completion_tokens": usage[1],
                "total_tokens": sum(usage),
            },
        }
    )


def calling(name, arguments):
    """A completion that calls one tool."""
    call = {"id": "call_1", "type": "function"}
    call["function"] = {"name": name, "arguments": json.dumps(arguments)}
    return completion(None, "tool_calls", tool_calls=[call])


def ollama_reply(content, finish="stop", usage=(INPUT_TOKENS, OUTPUT_TOKENS), **message):
    return Raw(
        body={
            "message": {"role": "assistant", "content": content, **message},
            "done": True,
            "done_reason": finish,
            "prompt_eval_count": usage[0],
            "eval_count": usage[1],
        }
    )


def claude_reply(*blocks, finish="end_turn", **usage):
    """A block is Anthropic's own, or text."""
    content = [{"type": "text", "text": each} if isinstance(each, str) else each for each in blocks]
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS} | usage
    message = {"id": "1", "type": "message", "role": "assistant", "model": "claude"}
    return Raw(body=message | {"content": content, "stop_reason": finish, "usage": usage})


def gemini_reply(*parts, finish="STOP", **usage):
    """A part is Gemini's own, or text."""
    parts = [{"text": each} if isinstance(each, str) else each for each in parts]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS} | usage
    return Raw(body={"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini"})


def reply_at(path, text):
    """A reply in the protocol that this path belongs to."""
    writers = {
        "/api/chat": ollama_reply,
        "/messages": claude_reply,
        ":generateContent": gemini_reply,
    }
    return next((write for end, write in writers.items() if path.endswith(end)), completion)(text)


def in_turn(*responses):
    """A script that gives these responses in order, and then the last one for ever."""
    upcoming = iter(responses)
    return lambda body: next(upcoming, responses[-1])


class Server(ThreadingHTTPServer):
    """`url` is for --base-url and `host` for OLLAMA_HOST, where `models` is what Ollama lists."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.host = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.host}/v1"
        self.models = [{"name": "scripted:latest", "digest": "one"}]
        self.shown = {}
        self.requests, self.headers, self.paths = [], [], []
        self.lock = Lock()
        self.connections = []
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)

    def stop(self):
        """Go down as a killed server does, open connections included."""
        self.shutdown()
        self.server_close()
        self.hang_up()

    def hang_up(self):
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_GET(self):
        listing = self.path == "/api/tags"
        self.respond(Raw(body={"models": self.server.models}) if listing else Raw(404))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/show":
            return self.respond(Raw(body=self.server.shown))
        if "json" in self.headers.get("Content-Type", ""):
            body = json.loads(body)
        with self.server.lock:
            self.server.requests.append(body)
            self.server.headers.append(self.headers)
            self.server.paths.append(self.path)
        response = self.server.script(body)
        if isinstance(response, str):
            response = reply_at(self.path, response)
        return self.respond(response)

    def respond(self, raw):
        if raw is DROP:
            self.close_connection = True
            return
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response_only(raw.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (headers | raw.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def handle(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()
