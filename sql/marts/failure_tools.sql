-- One row per tool and error in a trace that has a failure in the window. Key: trace_id, tool_name, error.
-- Materialized.
select trace_id, tool_name, error, count(*) as call_count
from run_tools
semi join (select trace_id from window_runs where is_failure(outcome)) as failed using (trace_id)
group by trace_id, tool_name, error
