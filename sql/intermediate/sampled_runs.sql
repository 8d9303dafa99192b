-- One row per run that is saved as evidence on a skill with a concern. Key: run_id.
-- For each scope and skill: 24 failed runs, a passed run for each of their tasks that has one, the 3 newest other passed runs,
-- and 12 runs that met the tool error of its friction, and then the runs of diagnosis_sample. Runs before a rise are no evidence.
-- Materialized.
with eligible as materialized (
    select
        r.run_id, r.context_id, r.skill_name, r.task_id, r.run_at, r.kind_id,
        -- Runs without a task are spread over conversations instead.
        coalesce(r.task_id, r.conversation_id, r.run_id) as task_key,
        hash(case when s.by_context then r.context_id end, r.skill_name) as subject,
        is_failure(r.outcome) as failed,
        coalesce(r.step_count, 0) > 0 as has_steps,
        c.fails and (failed or r.outcome = 'SUCCESS') as shows_failures,
        conversation_key(r.context_id, r.conversation_id, r.trace_id, r.run_id) as conversation,
        e.run_id is not null as shows_friction
    from window_runs as r
    cross join analysis_settings as s
    join concerned_skills as c on c.skill_name = r.skill_name and c.context_id is not distinct from (case when s.by_context then r.context_id end)
    left join window_tool_errors as e on r.run_id = e.run_id and c.tool_name = e.tool_name and c.pattern = e.pattern
    where r.cause is distinct from 'environment' and not r.older_text and r.rule <> 'failed_load' and coalesce(r.run_at >= c.since_at, true)
),

runs as (
    select * from eligible where shows_failures
),

passed as materialized (
    select *
    from runs
    where not failed
    qualify row_number() over (partition by subject, coalesce(task_id, run_id) order by has_steps desc, run_at desc, run_id) = 1
),

-- Failures are grouped by what is known without reading them: their kind of reason, whether a tool failed, and whether their task ever passes.
failures as (
    select
        f.*,
        hash(f.kind_id, f.run_id in (select run_id from window_tool_errors), p.run_id is not null) as stratum,
        row_number() over (partition by f.subject, f.task_key, f.kind_id order by f.has_steps desc, f.run_at desc, f.run_id) as repetition,
        row_number() over (partition by f.subject, f.task_key order by f.has_steps desc, f.run_at desc, f.run_id) as task_turn
    from runs as f
    left join passed as p on f.subject = p.subject and f.task_id = p.task_id
    where f.failed
),

-- A stratum's share grows with the square root of its size, so a large one gets more runs and a small one still gets some.
positioned as (
    select
        *,
        (row_number() over (partition by subject, stratum order by has_steps desc, repetition, task_turn, run_at desc, run_id) - 0.5)
            / sqrt(count(*) over (partition by subject, stratum)) as position
    from failures
),

-- A task's later runs move back, and those that repeat its kind of reason come last.
failed_sample as materialized (
    select *, row_number() over (partition by subject order by has_steps desc, repetition, position * task_turn, run_at desc, run_id) as rank
    from positioned
    qualify rank <= 24
),

passed_sample as (
    select p.*, f.rank is not null as paired, row_number() over (partition by p.subject order by f.rank nulls last, p.has_steps desc, p.run_at desc, p.run_id) as rank
    from passed as p
    left join (select subject, task_id, min(rank) as rank from failed_sample group by subject, task_id) as f
        on p.subject = f.subject and p.task_id = f.task_id
),

-- Failed and passed runs are interleaved, and a conversation's further runs come last.
friction_sample as (
    select *, row_number() over (partition by subject order by repetition, turn, failed desc) as rank
    from (
        select *, row_number() over (partition by subject, failed order by repetition, run_at desc, run_id) as turn
        from (select *, row_number() over (partition by subject, conversation order by run_at desc, run_id) as repetition from eligible where shows_friction)
    )
    qualify rank <= 12
),

samples as (
    select run_id, context_id, skill_name, task_id, failed, rank
    from failed_sample
    union all
    select run_id, context_id, skill_name, task_id, failed, rank
    from passed_sample
    qualify rank <= 3 + count(*) filter (paired) over (partition by subject)
    union all
    select run_id, context_id, skill_name, task_id, failed, 100 + rank
    from friction_sample
    union all by name
    select *, 200 as rank from diagnosis_sample
)

select run_id, context_id, skill_name, task_id, failed, min(rank) as rank, min(diagnosis_rank) as diagnosis_rank
from samples
group by all
