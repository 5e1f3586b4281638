import pytest
from asking import CHAT, TOOL, ask, ask_all, echo, numbers
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from scripted import Raw, calling, error, in_turn

from promptlift.errors import PromptliftError
from promptlift.models import Request


def spans(collector):
    return [
        {each.key: each.value.ListFields()[0][1] for each in span.attributes}
        for body in collector.requests
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for span in resource.scope_spans[0].spans
    ]


@pytest.fixture
def collector(serve, monkeypatch):
    server = serve(in_turn(Raw()))
    monkeypatch.setenv("PHOENIX_COLLECTOR_ENDPOINT", server.host)
    monkeypatch.setenv("LANGFUSE_HOST", server.host)
    monkeypatch.setenv("LANGFUSE_PUBLIC_KEY", "pk")
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", "sk")
    return server


@pytest.mark.parametrize(
    ("trace", "path", "authorization"),
    [("phoenix", "/v1/traces", None), ("langfuse", "/api/public/otel/v1/traces", "Basic cGs6c2s=")],
)
def test_each_call_sent_is_a_span(serve, model_at, collector, trace, path, authorization):
    with model_at(serve(in_turn(error(500, "oops"), "7")), trace=trace, price="1") as model:
        model.complete(ask("3 + 4"))
        model.complete(ask("3 + 4"))
    failed, answered = spans(collector)
    assert (collector.paths[0], collector.headers[0]["Authorization"]) == (path, authorization)
    assert "output.value" not in failed
    assert answered["llm.input_messages.0.message.content"] == "3 + 4"
    assert answered["llm.output_messages.0.message.content"] == "7"
    assert answered["llm.token_count.total"] == 15
    assert answered["llm.cost.total"] == pytest.approx(15e-6)


def test_settings_meant_for_another_collector_are_not_used(serve, model_at, collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-vendor-key=secret")
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "always_off")
    monkeypatch.setenv("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "2")
    with model_at(serve(echo), trace="langfuse") as model:
        model.complete(ask())
    assert [span["output.value"] for span in spans(collector)] == ["question"]
    assert "secret" not in str(collector.headers[0])


def test_a_span_holds_tools_and_calls_but_no_image(serve, model_at, collector):
    with model_at(serve(in_turn(calling("weather", {}))), trace="phoenix") as model:
        model.complete(Request(CHAT, tools=[TOOL], params={"top_k": 3}, native=object()))
    (span,) = spans(collector)
    assert span["llm.output_messages.0.message.tool_calls.0.tool_call.function.name"] == "weather"
    assert "weather" in span["llm.tools.0.tool.json_schema"]
    assert "top_k" in span["llm.invocation_parameters"]
    assert "base64" not in str(span)


def test_tracing_is_off_unless_asked_for(serve, model_at, collector):
    with model_at(serve(echo)) as model:
        model.complete(ask())
    assert not collector.requests


def test_a_failing_collector_costs_one_warning(serve, model_at, collector, caplog, monkeypatch):
    monkeypatch.setattr("promptlift.models.tracing.EXPORT_SECONDS", 0.5)
    collector.script = in_turn(Raw(502))
    with model_at(serve(echo), trace="phoenix") as model:
        assert ask_all(model, numbers(300)) == numbers(300)
    assert [collector.host in message for message in caplog.messages] == [True]


def test_langfuse_needs_its_keys(serve, model_at):
    with pytest.raises(PromptliftError, match="LANGFUSE_SECRET_KEY"):
        model_at(serve(echo), trace="langfuse")
