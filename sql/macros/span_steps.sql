-- The steps of some runs in traces, with the keys of their texts in place of the texts. The view that is named has a column run, the hash of a run_id.
-- A run that starts with a skill's load leaves out what came before it, but for the user's last message, and the load, whose span has the run's own hash.
(given_runs) as table
with own_messages as not materialized (
    select * from run_messages semi join query_table(given_runs) using (run)
),

deduplicated as materialized (
    select * from distinct_messages('own_messages')
),

steps as (
    select *, 'tool' as kind from tool_steps('deduplicated')
    union all by name
    select
        run, kind, place, span, message_at as step_at, trace, is_output,
        case when is_tool_result is not true then text_key end as text_key,
        case when is_tool_result then text_key end as execution_key
    from deduplicated
    where kind in ('user', 'assistant')
),

marked as materialized (
    select s.*, coalesce(s.step_at < r.run_at or (s.step_at = r.run_at and (s.is_output or s.span = s.run)), false) as is_before
    from steps as s
    left join (select hash(run_id) as run, run_at from trace_runs where rule = 'load') as r on s.run = r.run
),

kept as (
    select * from marked where not is_before
    union all
    select * from marked where is_before and kind = 'user' qualify row_number() over (partition by run order by place desc, text_key desc) = 1
)

select
    run,
    -- Log records of separate batches may share a place.
    (row_number() over (partition by run order by place, kind desc, text_key, execution_key))::integer as step_index,
    step_at, kind, trace, tool_name, text_key, result_key, execution_key,
    coalesce(is_error, false) as is_error
from kept
