-- One row per tool call that a trace records. A failed call that gives no error has the error "(no message)".
select
    trace_id,
    step_label as tool_name,
    coalesce(bounded_reason(reason), case when outcome = 'error' then '(no message)' end) as error
from run_signals
where kind = 'tool' and step_label is not null
