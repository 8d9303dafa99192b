-- One row that tells why a window is empty: what the lake holds, and the runs nearest to the window.
select
    (select count(*) from spans) as span_count,
    (select count(*) from archive_entries) as entry_count,
    (select count(distinct session_id) from transcript_events) as transcript_count,
    count(*) as run_count,
    any_value(only_context_id) as only_context_id,
    count(*) filter (context_id = only_context_id) as context_run_count,
    max(run_at) filter (only_context_id is null or context_id = only_context_id) as newest_run_at
from source_runs, settings
