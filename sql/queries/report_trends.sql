-- One row per skill, with its own failures in steps of whole UTC days from the window's first day.
with steps as (
    select
        skill_name,
        (epoch_us(run_at) - $start_us) // $step_us as step,
        count(*) filter (cause = 'skill') as failure_count,
        count(*) as total_count
    from window_runs
    where run_at is not null and not older_text and outcome <> 'UNKNOWN' and cause is distinct from 'environment'
        and ($pooled or coalesce(context_id, '') = $context_id) and $skill_name in ('', skill_name)
    group by skill_name, step
)

select skill_name, list({step: step, failure_count: failure_count, total_count: total_count} order by step) as steps
from steps
group by skill_name
