-- One row per debug.skill_step event, with the reason that its trace's supervisor gave. Key: signal_id.
-- Materialized.
with steps as materialized (
    select
        signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id, logged_name, outcome, reason, step_label,
        coalesce(skill_name, 'unknown') as skill_name,
        row_number() over (partition by trace_key, skill_name, outcome, step_label order by signal_at, seq, signal_id) as nth_of_label,
        row_number() over (partition by trace_key, skill_name, outcome order by signal_at, seq, signal_id) as nth_of_outcome
    from signals
    where kind = 'skill_step'
),

reviews as materialized (
    select
        trace_key, skill_name, outcome, step_label, reason,
        row_number() over (partition by trace_key, skill_name, outcome, step_label order by signal_at, seq, signal_id) as nth_of_label,
        row_number() over (partition by trace_key, skill_name, outcome order by signal_at, seq, signal_id) as nth_of_outcome,
        -- Where no event matches the step, the last failure is the best guess.
        row_number() over (
            partition by trace_key
            order by reason is null, not is_failure(outcome), outcome = 'SUCCESS', signal_at desc, seq desc, signal_id
        ) as preference
    from signals
    where kind = 'supervisor' and trace_key in (select trace_key from steps where outcome <> 'SUCCESS')
),

skill_reviews as (
    select trace_key, skill_name, arg_min(reason, preference) as reason
    from reviews
    group by trace_key, skill_name
),

-- An event's reason is matched by the skill that it mentions only if the event has no skill of its own.
naming_reviews as (
    select s.trace_key, s.skill_name, arg_min(r.reason, r.preference) as reason
    from (select distinct trace_key, skill_name, logged_name from steps where outcome <> 'SUCCESS') as s
    join (
        select trace_key, reason, preference, spaced_words(concat_ws(' ', step_label, reason)) as words
        from reviews
        where skill_name is null
    ) as r on s.trace_key = r.trace_key
    where contains(r.words, spaced_words(s.skill_name)) or contains(r.words, spaced_words(s.logged_name))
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
left join reviews as by_label using (trace_key, skill_name, outcome, step_label, nth_of_label)
left join reviews as by_outcome
    on s.trace_key = by_outcome.trace_key and s.skill_name = by_outcome.skill_name
    and s.outcome = by_outcome.outcome and s.nth_of_outcome = by_outcome.nth_of_outcome
left join skill_reviews as by_skill on s.trace_key = by_skill.trace_key and s.skill_name = by_skill.skill_name
left join naming_reviews as by_name on s.trace_key = by_name.trace_key and s.skill_name = by_name.skill_name
