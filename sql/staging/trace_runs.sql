-- One row per run that belongs to a trace, before it inherits the trace's context. Key: run_id.
-- Materialized.
select * from span_runs
