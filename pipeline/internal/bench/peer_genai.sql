-- The DuckDB peer for OTLP/JSON: spans.jsonl to one row a span, as Parquet with zstd, by day.
-- Attributes and events stay the JSON that they are, so it reads no message.
set preserve_insertion_order = false;

copy (
    with resources as (
        select unnest(resourceSpans, max_depth := 2)
        from read_ndjson('spans.jsonl', columns = {
            resourceSpans: 'struct(resource json, scopeSpans struct(spans struct(
                traceId varchar, spanId varchar, parentSpanId varchar, name varchar, kind integer,
                startTimeUnixNano bigint, endTimeUnixNano bigint, attributes json, events json,
                status struct(code integer, message varchar)
            )[])[])[]'
        })
    ),
    scopes as (select resource, unnest(scopeSpans, max_depth := 2) from resources),
    spans as (select resource, unnest(spans, max_depth := 2) from scopes)
    select
        traceId as trace_id, spanId as span_id, parentSpanId as parent_id, name, kind,
        status.code as status, status.message as status_message,
        make_timestamp(startTimeUnixNano // 1000) as start_time, make_timestamp(endTimeUnixNano // 1000) as end_time,
        attributes, events, resource, cast(start_time as date) as date
    from spans
) to 'spans' (format parquet, compression zstd, partition_by (date));
