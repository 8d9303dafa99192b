-- One row per failed run of the skill $1 in the window, with its request and its tool calls: the newest $2 of the
-- skill's own failures, taking turns by kind.
with failures as (
    select run_id, trace_id, run_at, reason, row_number() over (partition by kind_id order by run_at desc, run_id) as turn
    from window_runs
    where skill_name = $1 and cause = 'skill' and trace_id is not null
    order by turn, run_at desc, run_id
    limit $2
),

trace_spans as materialized (
    select trace_id, span_id, parent_id, name, start_at, attributes
    from spans
    where trace_id in (select trace_id from failures)
),

-- A verdict is on the execution of its skill that started last before it.
executions as (
    select f.run_id, s.trace_id, s.span_id, s.attributes ->> '$.goal' as goal
    from failures as f
    inner join trace_spans as s on f.trace_id = s.trace_id and starts_with(s.name, 'skill.execution.')
    left join skill_aliases as a on a.alias = s.name[len('skill.execution.') + 1:]
    where coalesce(a.skill_name, s.name[len('skill.execution.') + 1:]) = $1 and coalesce(s.start_at <= f.run_at, true)
    qualify row_number() over (partition by f.run_id order by s.start_at desc, s.span_id) = 1
),

-- A tool's span is a child of the execution, or of one of its turns.
calls as (
    select
        e.run_id,
        list({
            tool: t.name[len('skill.tool.') + 1:],
            output: coalesce(t.attributes ->> '$."tool.output_preview"', t.attributes ->> '$."tool.error"', ''),
            failed: coalesce(lower(t.attributes ->> '$."tool.status"') = 'error', false)
        } order by t.start_at, t.span_id) as calls
    from executions as e
    inner join trace_spans as t on e.trace_id = t.trace_id and starts_with(t.name, 'skill.tool.')
    left join trace_spans as p on t.trace_id = p.trace_id and t.parent_id = p.span_id
    where e.span_id in (t.parent_id, p.parent_id)
    group by e.run_id
)

select f.trace_id, f.reason, e.goal as message, c.calls
from failures as f
left join executions as e on f.run_id = e.run_id
left join calls as c on f.run_id = c.run_id
order by f.turn, f.run_at desc, f.run_id
