-- One row per context and skill, and one per skill pooled over all contexts. Key: pooled, context_id, skill_name.
-- Materialized.
with counts as (
    select
        grouping(context_id) = 1 as pooled,
        context_id,
        skill_name,
        count(*) filter (outcome <> 'UNKNOWN') as total_count,
        count(*) filter (outcome = 'SUCCESS') as success_count,
        count(*) filter (outcome = 'RETRY') as retry_count,
        count(*) filter (outcome = 'REPLAN') as replan_count,
        count(*) filter (outcome = 'ABORT') as abort_count,
        count(*) filter (outcome = 'UNKNOWN') as unknown_count,
        count(*) filter (cause = 'environment') as environment_count,
        count(*) filter (inferred) as inferred_count,
        count(*) filter (cause = 'skill') as own_failure_count,
        total_count - environment_count as own_total_count
    from window_runs
    group by grouping sets ((context_id, skill_name), (skill_name))
)

select
    counts.*,
    (replan_count + abort_count) / nullif(total_count, 0) as failure_rate,
    own_failure_count / nullif(own_total_count, 0) as own_failure_rate,
    wilson_low(own_failure_count, own_total_count) as rate_low,
    wilson_high(own_failure_count, own_total_count) as rate_high,
    own_total_count >= min_runs and own_failure_rate >= min_failure_rate as flagged
from counts, settings
