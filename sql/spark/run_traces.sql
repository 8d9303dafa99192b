-- One row per trace that may hold a run. Key: trace_id.
select trace_id, bool_or(may_have_failed) as may_have_failed
from (
    select trace_id, outcome in ('REPLAN', 'ABORT') as may_have_failed from span_runs
    union all
    select trace_id, true from skill_spans
)
where trace_id is not null
group by trace_id
