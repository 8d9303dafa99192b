"""The ClickHouse peer: spans.jsonl to the same two tables as peer.sql makes."""

import chdb

# Read as a string, an object is kept whole whatever its keys.
RECORDS: str = """file('spans.jsonl', JSONEachRow, $$
    context Tuple(trace_id String, span_id String, parent_id Nullable(String)),
    name String,
    kind String,
    status String,
    start_time DateTime64(6, 'UTC'),
    end_time DateTime64(6, 'UTC'),
    duration_ms Float64,
    attributes String,
    events Array(Tuple(name String, timestamp DateTime64(6, 'UTC'), attributes String))
$$)"""


def write(table: str, rows: str) -> None:
    chdb.query(f"""
        insert into function file('{table}/date={{_partition_id}}/data.parquet', Parquet) partition by date
        settings output_format_parquet_compression_method = 'zstd'
        {rows}
    """)


write("spans", f"""
    select
        context.trace_id as trace_id, context.span_id as span_id, context.parent_id as parent_id, name, kind, status,
        start_time, end_time, duration_ms, attributes,
        JSONExtract(attributes, 'context_id', 'Nullable(String)') as context_id, toDate(start_time) as date
    from {RECORDS}
""")
write("span_events", f"""
    select trace_id, span_id, date, event.name as name, event.timestamp as timestamp, event.attributes as attributes
    from (
        select context.trace_id as trace_id, context.span_id as span_id, toDate(start_time) as date, arrayJoin(events) as event
        from {RECORDS}
    )
""")
