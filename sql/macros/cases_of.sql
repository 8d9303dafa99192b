-- The runs in a view that are sampled as replay cases: for each subject and side, up to half of replay.max_runs that went wrong, and as many others.
-- The view has window_runs' columns, a number for the subject, and went_wrong. A unit is a task, or else a conversation.
-- Half of the units are held out, and no other case shares a task or a conversation with theirs.
(chosen_runs) as table
with usable_runs as (
    select
        run_id, context_id, skill_name, task_id, subject, went_wrong,
        conversation_key(context_id, conversation_id, trace_id, run_id) as conversation,
        min(conversation) over task = max(conversation) over task as task_has_one_conversation
    from query_table(chosen_runs)
    where step_count between 2 and 120 and cause is distinct from 'environment' and outcome <> 'UNKNOWN'
    window task as (partition by subject, task_id)
),

-- The runs with one split_key go to the same side. It is the unit, except in a conversation with a task that occurs nowhere else.
-- That conversation goes to one side whole, since one that lay on both could give no held-out case.
runs as materialized (
    select
        *,
        md5(coalesce(task_id, min(task_id) over same_conversation, conversation::varchar)) as unit,
        coalesce(md5(min(task_id) filter (task_has_one_conversation) over same_conversation), unit) as split_key
    from usable_runs
    window same_conversation as (partition by subject, conversation)
),

-- The keys alternate between seen and held out, so that both get as many with a failure.
-- If only one has a failure, it is seen.
sides as (
    select
        subject, split_key, bool_or(went_wrong) as has_failure,
        row_number() over (partition by subject order by has_failure desc, split_key) % 2 = 1
            and not (has_failure and count_if(has_failure) over (partition by subject) = 1) as held_out
    from runs
    group by subject, split_key
),

-- A unit's further runs come last, except the one passed run by which its failures can be checked.
ranked as materialized (
    select *, row_number() over (partition by subject, held_out, went_wrong order by turn, has_failure desc, md5(run_id)) as rank
    from (
        select *, row_number() over (partition by subject, unit, went_wrong order by md5(run_id)) as turn
        from runs
        join sides using (subject, split_key)
        qualify not held_out or (bool_and(held_out) over (partition by subject, conversation) and bool_and(held_out) over (partition by subject, unit))
    )
    qualify rank <= (select least(max_replays // 2, 500) from analysis_settings)
)

select run_id, context_id, skill_name, task_id, unit, held_out, rank::integer as rank
from ranked
