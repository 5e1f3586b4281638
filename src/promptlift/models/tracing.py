"""Each call as an OpenInference span, sent over OTLP to Langfuse or Phoenix."""

import json
import logging
import os
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from time import monotonic, sleep, time_ns
from typing import Any
from uuid import uuid4

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import StatusCode

from promptlift.errors import PromptliftError
from promptlift.models.call import Message, ModelError, Reply, Request
from promptlift.models.endpoint import Endpoint, read_key
from promptlift.models.failures import AttemptError
from promptlift.models.messages import assistant_turn, text_of, without_images
from promptlift.models.prices import Price

SETTINGS = ("schema", "temperature", "max_tokens", "sample")
EXPORT_SECONDS = 5
RETRY_WAITS = (0, 0.2, 0.8)
PROTOBUF = "application/x-protobuf"
SPANS_PER_EXPORT = 128
MAX_WAITING_SPANS = 50_000

logger = logging.getLogger(__name__)


class Tracer:
    """Sends spans in the background. A collector that fails costs one warning and nothing else."""

    def __init__(self, collector: str, model: str, price: Price | None) -> None:
        self._model, self._price, self._session = model, price, uuid4().hex
        self._exporter = Exporter(*(_langfuse() if collector == "langfuse" else _phoenix()))
        project = os.environ.get("PHOENIX_PROJECT_NAME") or "promptlift"
        # The variables that would set the sampler and the limits are meant for the host program.
        self._provider = TracerProvider(
            sampler=ALWAYS_ON,
            resource=Resource(
                {"service.name": "promptlift", "openinference.project.name": project}
            ),
            span_limits=SpanLimits(
                max_span_attributes=SpanLimits.UNSET, max_span_attribute_length=SpanLimits.UNSET
            ),
        )
        self._provider.add_span_processor(
            BatchSpanProcessor(self._exporter, MAX_WAITING_SPANS, 1000, SPANS_PER_EXPORT)
        )
        self._tracer = self._provider.get_tracer("promptlift")

    def record(self, request: Request, outcome: Reply | BaseException, seconds: float) -> None:
        """Record an attempt that has just ended."""
        started = time_ns() - int(seconds * 1e9)
        span = self._tracer.start_span(
            "chat", Context(), attributes=self._asked(request), start_time=started
        )
        if isinstance(outcome, Reply):
            span.set_attributes(self._answered(outcome))
            span.set_status(StatusCode.OK)
        else:
            span.set_status(StatusCode.ERROR, str(outcome))
        span.end()

    def close(self) -> None:
        self._exporter.closing = True
        self._provider.shutdown()

    def _asked(self, request: Request) -> dict[str, Any]:
        settings = {name: value for name, value in request._asdict().items() if name in SETTINGS}
        messages = without_images(request.messages)
        return {
            "openinference.span.kind": "LLM",
            "langfuse.observation.type": "generation",
            "session.id": self._session,
            "llm.system": self._model.partition("/")[0],
            "llm.model_name": self._model,
            "llm.invocation_parameters": json.dumps(settings | (request.params or {})),
            "input.value": json.dumps(messages, ensure_ascii=False),
            "input.mime_type": "application/json",
            **_flatten("llm.input_messages", messages),
            **{
                f"llm.tools.{index}.tool.json_schema": json.dumps(tool)
                for index, tool in enumerate(request.tools or ())
            },
        }

    def _answered(self, reply: Reply) -> dict[str, Any]:
        attributes: dict[str, Any] = {
            "output.value": reply.text,
            "llm.finish_reason": reply.finish,
            "llm.token_count.prompt": reply.input_tokens,
            "llm.token_count.completion": reply.output_tokens,
            "llm.token_count.total": reply.input_tokens + reply.output_tokens,
            "llm.token_count.completion_details.reasoning": reply.reasoning_tokens,
            "llm.token_count.prompt_details.cache_read": reply.cache_read_tokens,
            "llm.token_count.prompt_details.cache_write": reply.cache_write_tokens,
            **_flatten("llm.output_messages", [assistant_turn(reply.text, reply.tool_calls)]),
        }
        if self._price:
            cost = self._price.of(reply)
            attributes |= {"llm.cost.total": cost, "gen_ai.usage.cost": cost}
        return attributes


class Exporter(SpanExporter):
    """Sends as model calls are sent. OpenTelemetry's own would add another collector's headers."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self._endpoint = Endpoint(url, headers={"Content-Type": PROTOBUF, **headers})
        self.closing = self._failing = False

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        # A collector that has just failed does not hold up the exit.
        if not (self.closing and self._failing):
            self._failing = not self._delivered(encode_spans(spans).SerializePartialToString())
        if self._failing:
            _warn_once(self._endpoint.url)
        return SpanExportResult.FAILURE if self._failing else SpanExportResult.SUCCESS

    def shutdown(self) -> None:
        self._endpoint.close()

    def _delivered(self, body: bytes) -> bool:
        deadline = monotonic() + EXPORT_SECONDS
        for wait in RETRY_WAITS:
            sleep(wait)
            with suppress(AttemptError, ModelError):
                status = self._endpoint.exchange("", body, deadline - monotonic()).status
                if status < 500 and status != 429:
                    return status < 300
            if monotonic() > deadline:
                break
        return False


@cache
def _warn_once(url: str) -> None:
    logger.warning(
        "Some traces did not reach %s: check its address and keys. No score is affected.", url
    )


def _flatten(prefix: str, messages: list[Message]) -> dict[str, str]:
    return {
        f"{prefix}.{index}.message.{field}": value
        for index, message in enumerate(messages)
        for field, value in _fields(message)
        if value is not None
    }


def _fields(message: Message) -> Iterator[tuple[str, Any]]:
    yield from ((field, message.get(field)) for field in ("role", "name", "tool_call_id"))
    yield "content", text_of(message)
    for index, call in enumerate(message.get("tool_calls") or ()):
        yield f"tool_calls.{index}.tool_call.id", call.get("id")
        for field, value in call["function"].items():
            yield f"tool_calls.{index}.tool_call.function.{field}", str(value)


def _langfuse() -> tuple[str, dict[str, str]]:
    public, secret = read_key("LANGFUSE_PUBLIC_KEY"), read_key("LANGFUSE_SECRET_KEY")
    if not public or not secret:
        raise PromptliftError(
            "Tracing to Langfuse needs its keys. Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY."
        )
    host = os.environ.get("LANGFUSE_BASE_URL") or os.environ.get("LANGFUSE_HOST")
    login = b64encode(f"{public}:{secret}".encode()).decode()
    return (
        f"{(host or 'https://cloud.langfuse.com').rstrip('/')}/api/public/otel/v1/traces",
        {"Authorization": f"Basic {login}", "x-langfuse-ingestion-version": "4"},
    )


def _phoenix() -> tuple[str, dict[str, str]]:
    host = os.environ.get("PHOENIX_COLLECTOR_ENDPOINT") or "http://localhost:6006"
    key = read_key("PHOENIX_API_KEY")
    return (
        f"{host.rstrip('/').removesuffix('/v1/traces')}/v1/traces",
        {"Authorization": f"Bearer {key}"} if key else {},
    )
