-- One row: why an analysis that flags nothing may still not mean that all is well.
-- Every column but the counts of runs counts skills.
with rates as (
    select *, true as pooled from pooled_failure_rates
    union all by name
    select *, false as pooled from failure_rates
    -- Results of format 1 have no unflagged_by.
    union all by name
    select null::varchar as unflagged_by where false
),

judged as (
    select r.*, s.by_context, own_total_count + unknown_count < s.min_runs as too_few_runs, own_failure_rate >= s.min_failure_rate as fails_often
    from rates as r, settings as s
)

select
    (sum(total_count + unknown_count) filter (pooled))::bigint as current_run_count,
    (sum(older_text_count) filter (pooled))::bigint as older_run_count,
    count(*) filter (pooled and too_few_runs) as too_few_count,
    count(*) filter (pooled and too_few_runs and fails_often) as too_few_failing_count,
    count(distinct skill_name) filter (unflagged_by is not null and (pooled or by_context)) as discounted_count,
    count(distinct skill_name) filter (flagged and not pooled) as context_flagged_count
from judged
