-- Spark's staging/step_verdicts.sql: one row per debug.skill_step event, with its supervisor's reason. Key: signal_id.
with steps as (
    select
        signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id, logged_name, outcome, reason, step_label,
        coalesce(skill_name, 'unknown') as skill_name,
        row_number() over (partition by trace_key, skill_name, outcome, step_label order by signal_at nulls last, seq, signal_id) as nth_of_label,
        row_number() over (partition by trace_key, skill_name, outcome order by signal_at nulls last, seq, signal_id) as nth_of_outcome
    from signals
    where kind = 'skill_step'
),

failed as (
    select distinct trace_key, skill_name, logged_name
    from steps
    where outcome <> 'SUCCESS'
),

reviews as (
    select
        trace_key, skill_name, outcome, step_label, reason,
        row_number() over (partition by trace_key, skill_name, outcome, step_label order by signal_at nulls last, seq, signal_id) as nth_of_label,
        row_number() over (partition by trace_key, skill_name, outcome order by signal_at nulls last, seq, signal_id) as nth_of_outcome,
        row_number() over (
            partition by trace_key
            order by reason is null, outcome not in ('REPLAN', 'ABORT'), outcome = 'SUCCESS', signal_at desc nulls last, seq desc, signal_id
        ) as preference
    from signals
    semi join failed using (trace_key)
    where kind = 'supervisor'
),

skill_reviews as (
    select trace_key, skill_name, min_by(reason, preference) as reason
    from reviews
    group by trace_key, skill_name
),

naming_reviews as (
    select s.trace_key, s.skill_name, min_by(r.reason, r.preference) as reason
    from failed as s
    join reviews as r on s.trace_key = r.trace_key
    where r.skill_name is null and exists(array(s.skill_name, s.logged_name), name -> contains(
        ' ' || trim(regexp_replace(lower(concat_ws(' ', r.step_label, r.reason)), r'[^\pL\pN_-]+', ' ')) || ' ',
        ' ' || trim(regexp_replace(lower(name), r'[^\pL\pN_-]+', ' ')) || ' '
    ))
    group by s.trace_key, s.skill_name
)

select
    s.signal_id, s.trace_key, s.trace_id, s.kind, s.signal_at, s.context_id, s.conversation_id, s.skill_name, s.outcome,
    case
        when s.outcome = 'SUCCESS' then s.reason
        else coalesce(by_label.reason, by_outcome.reason, by_skill.reason, s.reason, by_name.reason)
    end as reason,
    s.step_label
from steps as s
left join reviews as by_label
    on s.trace_key = by_label.trace_key and s.skill_name = by_label.skill_name and s.outcome = by_label.outcome
    and s.step_label = by_label.step_label and s.nth_of_label = by_label.nth_of_label
left join reviews as by_outcome
    on s.trace_key = by_outcome.trace_key and s.skill_name = by_outcome.skill_name
    and s.outcome = by_outcome.outcome and s.nth_of_outcome = by_outcome.nth_of_outcome
left join skill_reviews as by_skill on s.trace_key = by_skill.trace_key and s.skill_name = by_skill.skill_name
left join naming_reviews as by_name on s.trace_key = by_name.trace_key and s.skill_name = by_name.skill_name
