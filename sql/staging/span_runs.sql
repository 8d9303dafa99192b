-- One row per run that the agent platform's spans record. Key: run_id.
-- For each trace and skill only the first rule that has a verdict counts: skill steps, supervisor events, then spans.
with event_verdicts as materialized (
    select * from step_verdicts
    union all
    select signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id, skill_name, outcome, reason, step_label
    from signals
    anti join step_verdicts using (trace_key, skill_name)
    where kind = 'supervisor' and skill_name is not null
),

verdicts as (
    select * from event_verdicts
    union all
    select * from review_verdicts anti join event_verdicts using (trace_key, skill_name)
)

select
    signal_id as run_id,
    'spans' as source,
    kind as rule,
    context_id,
    skill_name,
    trace_id,
    conversation_id,
    signal_at as run_at,
    outcome,
    reason,
    step_label
from verdicts
