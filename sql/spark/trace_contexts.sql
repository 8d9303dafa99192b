-- Spark's staging/trace_contexts.sql, for the traces that may hold a run. Key: trace_id.
with nearby as (
    select trace_id, signal_at, context_id, conversation_id
    from signals
    semi join run_traces using (trace_id)
    where kind = 'context'
),

orphans as (
    select trace_id
    from run_traces
    anti join (select trace_id from nearby where context_id is not null) using (trace_id)
),

marks as (
    select * from nearby
    union all
    select trace_id, signal_at, context_id, conversation_id
    from distant_signals
    semi join orphans using (trace_id)
    where kind = 'context'
)

select
    trace_id,
    min_by(context_id, case when context_id is not null then struct(signal_at is null, signal_at, context_id) end) as context_id,
    min_by(conversation_id, case when conversation_id is not null then struct(signal_at is null, signal_at, conversation_id) end) as conversation_id
from marks
group by trace_id
