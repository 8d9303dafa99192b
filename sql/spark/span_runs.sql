-- Spark's staging/span_runs.sql: one row per run that the agent platform's spans record. Key: run_id.
-- Windows over a trace take the place of joins, which would each shuffle.
with spans_seen as (
    select
        *,
        bool_or(kind = 'execution') over (partition by trace_key, skill_name) as executed,
        lag(case when kind = 'execution' then skill_name end) over (
            partition by trace_key, kind = 'step_review'
            order by case when kind = 'execution' then coalesce(end_at, signal_at) else signal_at end nulls last, kind, signal_id
        ) as checked_skill
    from signals
    where kind in ('execution', 'replan_check', 'step_review')
),

verdicts as (
    select *, 1 as rank from step_verdicts
    union all
    select signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id, skill_name, outcome, reason, step_label, 2
    from signals
    where kind = 'supervisor' and skill_name is not null
    union all
    select
        signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id,
        if(kind = 'step_review', skill_name, checked_skill), outcome, reason, step_label, 3
    from spans_seen
    where (kind = 'step_review' and executed and skill_name is not null)
        or (kind = 'replan_check' and outcome = 'REPLAN' and checked_skill is not null)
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
from (select *, min(rank) over (partition by trace_key, skill_name) as first_rank from verdicts)
where rank = first_rank
