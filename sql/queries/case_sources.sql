-- One row per failed run of the skill $1 in the window, with its steps: the newest $2 of
-- the skill's own failures, interleaved by kind.
with failures as materialized (
    select run_id, trace_id, run_at, reason, row_number() over (partition by kind_id order by step_count = 0, run_at desc, run_id) as turn
    from window_runs
    where skill_name = $1 and cause = 'skill'
    order by step_count = 0, turn, run_at desc, run_id
    limit $2
),

steps as (
    select
        run_id,
        list({step_index: step_index, kind: kind, content: content, tool_name: tool_name, arguments: arguments, result: result, is_error: is_error}
            order by step_index) as steps
    from excerpted_steps_of('failures')
    group by run_id
)

select coalesce(f.trace_id, f.run_id) as trace_id, f.reason, s.steps
from failures as f
left join steps as s on f.run_id = s.run_id
order by s.steps is null, f.turn, f.run_at desc, f.run_id
