"""OpenTelemetry GenAI spans, as OTLP JSON, Jaeger JSON or an SDK's console exporter writes them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from skillmend.run.injected import SkillText
from skillmend.run.record import Record
from skillmend.run.results import unwrap
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, each, first, string, unquoted

_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value")
_ERRORS = (2, "2", "ERROR", "STATUS_CODE_ERROR", True)


class _Span(NamedTuple):
    start: str
    trace: str
    name: str
    attributes: dict[str, Json]
    status: Json


def read_rows(rows: Rows) -> Iterator[Record]:
    """One run for each conversation. A conversation's turns are often separate traces."""
    spans = sorted((_span(span) for row in rows for span in _spans_in(row)), key=lambda span: span.start)
    conversation = {s.trace: name for s in spans if (name := string(s.attributes, "gen_ai.conversation.id"))}
    groups: dict[str, list[_Span]] = defaultdict(list)
    for span in spans:
        groups[conversation.get(span.trace, "")].append(span)
    records = [_read_spans(session, group) for session, group in groups.items()]
    yield from [record for record in records if record.entries] or records[:1]


def _spans_in(row: Json) -> Iterator[Json]:
    for resource in each(first(row, "resourceSpans", "batches")):
        for scope in each(first(resource, "scopeSpans", "instrumentationLibrarySpans")):
            yield from each(scope, "spans")
    for trace in (row, *each(row, "data")):
        yield from each(trace, "spans")
    if "attributes" in row:
        yield row


def _span(span: Json) -> _Span:
    fields = first(span, "attributes", "tags")
    attributes = (
        fields
        if isinstance(fields, dict)
        else {string(f, "key"): _value(at(f, "value")) for f in each(fields)}
    )
    return _Span(
        start=str(first(span, "startTimeUnixNano", "startTime", "start_time")).zfill(32),
        trace=string(first(span, "traceId", "traceID", "trace_id") or at(span, "context", "trace_id")),
        name=string(first(span, "name", "operationName")),
        attributes=attributes,
        status=at(span, "status"),
    )


def _value(value: Json) -> Json:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_value(item) for item in each(value, "arrayValue", "values")]
    if "kvlistValue" in value:
        return {
            string(item, "key"): _value(at(item, "value")) for item in each(value, "kvlistValue", "values")
        }
    return next(iter(value.values()), None)


def _read_spans(session: str, spans: list[_Span]) -> Record:
    record = Record("otel-genai", session)
    asked: set[str] = set()
    for span in spans:
        if (
            span.name.startswith("execute_tool")
            or span.attributes.get("gen_ai.operation.name") == "execute_tool"
        ):
            _read_call(record, span)
        else:
            # Each request repeats the conversation so far.
            for text in _said(span, "gen_ai.input.messages", "gen_ai.prompt", "user"):
                if text not in asked:
                    asked.add(text)
                    record.user(text)
            if not span.name.startswith("invoke_agent"):
                record.agent(_said(span, "gen_ai.output.messages", "gen_ai.completion", "assistant"))
        if (skill := string(span.attributes, "gen_ai.skill.name")) and not _failed(span):
            record.skill(SkillText(skill))
    return record


def _said(span: _Span, messages: str, numbered: str, role: str) -> list[str]:
    texts = [
        string(part, "content")
        for message in each(unquoted(span.attributes.get(messages)))
        for part in each(message, "parts") or [message]
        if at(message, "role") == role and at(part, "type") in ("text", None)
    ]
    roles = (key for key, value in span.attributes.items() if key.startswith(numbered) and value == role)
    return texts or [string(span.attributes, key.removesuffix("role") + "content") for key in roles]


def _failed(span: _Span) -> bool:
    codes = (first(span.status, "code", "status_code"), first(span.attributes, "otel.status_code", "error"))
    return any(code in _ERRORS for code in codes) or "error.type" in span.attributes


def _read_call(record: Record, span: _Span) -> None:
    tool = string(span.attributes, "gen_ai.tool.name") or span.name.removeprefix("execute_tool").strip()
    # Google's ADK sums parallel calls up in one more span.
    if tool.startswith("(merged"):
        return
    arguments = first(span.attributes, *_ARGUMENTS)
    # Recording content is optional, and without it a call could be anything.
    record.shows_every_call &= arguments is not None
    result = unwrap(first(span.attributes, *_RESULTS) or at(span.status, "message"))
    record.call(tool, arguments).finish(result, is_error=_failed(span))
