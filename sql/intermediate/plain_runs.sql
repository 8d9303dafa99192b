-- One row per record that is a whole run. Key: run_id.
-- Of records with one id, the earliest on any day keeps it, and the others get a suffix.
with records as materialized (
    select * replace (bounded_reason(reason) as reason) from run_signals where kind = 'run'
),

earliest as (
    select record_id, arg_min(trace_id, (signal_at, trace_id)) as trace_id
    from (
        select record_id, signal_at, trace_id from records
        union all
        select record_id, signal_at, trace_id from distant_signals semi join records using (record_id) where kind = 'run'
    )
    group by record_id
)

select
    case
        when r.record_id is null then r.trace_id
        when r.trace_id = e.trace_id then r.record_id
        else r.record_id || '@' || left(r.trace_id, 12)
    end as run_id,
    'runs' as source,
    'plain' as rule,
    r.context_id,
    coalesce(a.skill_name, r.skill_name) as skill_name,
    r.trace_id,
    r.conversation_id,
    r.signal_at as run_at,
    coalesce(upper(r.outcome), 'UNKNOWN') as outcome,
    case when r.outcome is not null then 'verdict' end as outcome_source,
    r.reason,
    r.task_id,
    r.model,
    r.skill_version,
    r.expected,
    span_hash(r.trace_id, r.span_id, null) as span
from records as r
left join earliest as e on r.record_id = e.record_id
left join skill_aliases as a on r.skill_name = a.alias
