-- One row per UTC day, context and skill. Key: run_date, context_id, skill_name. Runs without a time have no day.
with counts as (
    select
        make_timestamp(epoch_us(run_at))::date as run_date,
        context_id,
        skill_name,
        count(*) filter (outcome <> 'UNKNOWN') as total_count,
        count(*) filter (is_failure(outcome)) as failure_count,
        count(*) filter (outcome = 'UNKNOWN') as unknown_count,
        count(*) filter (cause = 'environment') as environment_count,
        count(*) filter (inferred) as inferred_count
    from skill_runs
    group by run_date, context_id, skill_name
)

select
    *,
    failure_count / nullif(total_count, 0) as failure_rate,
    (failure_count - environment_count) / nullif(total_count - environment_count, 0) as own_failure_rate
from counts
order by run_date, context_id nulls first, skill_name
