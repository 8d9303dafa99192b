"""An agent traced by OpenTelemetry's Python SDK. It exports the same spans three ways into traces/."""

import contextlib
import gzip
import pathlib

from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import Tracer


def serve(tracer: Tracer, skill: str, fails: bool) -> None:
    with contextlib.suppress(RuntimeError), tracer.start_as_current_span("request"):
        with tracer.start_as_current_span(f"skill {skill}", attributes={"gen_ai.skill.name": skill, "tags": ["a", "b"]}):
            if fails:
                raise RuntimeError("Refunded without looking up the order")


def main() -> None:
    traces = pathlib.Path("traces")
    traces.mkdir()
    provider = TracerProvider(resource=Resource.create({"service.name": "shop", "tenant.id": "north"}))
    memory = InMemorySpanExporter()
    with open(traces / "console.json", "w") as console, open(traces / "lines.jsonl", "w") as lines:
        for exporter in (
            memory,
            ConsoleSpanExporter(out=console),
            ConsoleSpanExporter(out=lines, formatter=lambda span: span.to_json(indent=None) + "\n"),
        ):
            provider.add_span_processor(SimpleSpanProcessor(exporter))
        tracer = provider.get_tracer("shop")
        for number in range(10):
            serve(tracer, "refund", fails=number < 6)
            serve(tracer, "greet", fails=False)
    # Protobuf's own JSON has ids in base64.
    with gzip.open(traces / "otlp.jsonl.gz", "wt") as otlp:
        otlp.write(MessageToJson(encode_spans(memory.get_finished_spans()), indent=None) + "\n")


main()
