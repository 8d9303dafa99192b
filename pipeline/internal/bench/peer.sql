-- The DuckDB peer: spans.jsonl to two Parquet tables with zstd, by day. It keeps duplicates, stops at a bad line and syncs nothing.
set preserve_insertion_order = false;

create view records as
select
    context.trace_id, context.span_id, context.parent_id, name, kind, status,
    start_time, end_time, duration_ms, attributes, events,
    cast(start_time as date) as date
from read_ndjson('spans.jsonl', columns = {
    context: 'struct(trace_id varchar, span_id varchar, parent_id varchar)',
    name: 'varchar',
    kind: 'varchar',
    status: 'varchar',
    start_time: 'timestamp',
    end_time: 'timestamp',
    duration_ms: 'double',
    attributes: 'json',
    events: 'struct(name varchar, "timestamp" timestamp, attributes json)[]'
});

copy (
    select * exclude (events), json_extract_string(attributes, 'context_id') as context_id from records
) to 'spans' (format parquet, compression zstd, partition_by (date));

copy (
    select trace_id, span_id, date, unnest(events, max_depth := 2) from records
) to 'span_events' (format parquet, compression zstd, partition_by (date));
