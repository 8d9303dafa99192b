-- Spark's staging/trace_tools.sql, for the traces that may hold a failure.
select trace_id, step_label as tool_name, error
from signals
semi join (select trace_id from run_traces where may_have_failed) using (trace_id)
where kind = 'tool' and step_label is not null
