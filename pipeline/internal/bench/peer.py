"""The polars peer: spans.jsonl to the same two tables as peer.sql makes, in one streaming pass."""

import polars as pl

TEXT = pl.String
SCHEMA = {
    "context": pl.Struct({"trace_id": TEXT, "span_id": TEXT, "parent_id": TEXT}),
    "name": TEXT,
    "kind": TEXT,
    "status": TEXT,
    "start_time": TEXT,
    "end_time": TEXT,
    "duration_ms": pl.Float64,
    # Read as text, an object is kept whole whatever its keys.
    "attributes": TEXT,
    "events": pl.List(pl.Struct({"name": TEXT, "timestamp": TEXT, "attributes": TEXT})),
}


def time(column: str) -> pl.Expr:
    return pl.col(column).str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us")


def sink(rows: pl.LazyFrame, folder: str) -> pl.LazyFrame:
    return rows.sink_parquet(pl.PartitionBy(folder, key="date"), compression="zstd", mkdir=True, maintain_order=False, lazy=True)


records = (
    pl.scan_ndjson("spans.jsonl", schema=SCHEMA)
    .unnest("context")
    .with_columns(time("start_time"), time("end_time"))
    .with_columns(date=pl.col("start_time").dt.date())
)
spans = records.drop("events").with_columns(context_id=pl.col("attributes").str.json_path_match("$.context_id"))
events = (
    records.filter(pl.col("events").list.len() > 0)
    .select("trace_id", "span_id", "date", "events")
    .explode("events")
    .unnest("events")
    .with_columns(time("timestamp"))
)
pl.collect_all([sink(spans, "spans"), sink(events, "span_events")], engine="streaming")
