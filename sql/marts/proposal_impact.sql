-- One row per proposal that went live: its skill's own failure rate before and after, and the verdict. Key: id.
-- The reasons for the test and its thresholds are in docs/impact.md.
with rates as (
    select
        c.*,
        before_failure_count + after_failure_count as failures,
        before_total_count + after_total_count as total,
        before_failure_count / nullif(before_total_count, 0) as before_rate,
        after_failure_count / nullif(after_total_count, 0) as after_rate,
        -- With fewer failures than this, the skill would not have been picked.
        least(ceil(s.min_failure_rate * picked_total_count - 1e-9)::bigint, picked_failure_count) as flagging_count,
        least(before_total_count, after_total_count) >= s.min_runs as comparable,
        s.as_of >= measured_until_at as finished
    from impact_counts as c, settings as s
),

tests as (
    select
        *,
        -- The chance of so bad a "before" from an edit that does nothing, given that the skill was picked.
        least(1, exp(
            log_tail(failures, total, before_total_count, before_failure_count, failures)
            - log_tail(failures, total, picked_total_count, flagging_count, failures)
        )) as improved_p,
        -- Being picked only hides a regression, so this side needs no correction.
        least(1, exp(log_tail(failures, total, before_total_count, 0, before_failure_count))) as regressed_p,
        1.96 * sqrt(failures / total * (1 - failures / total) * (1 / before_total_count + 1 / after_total_count)) as margin
    from rates
)

select
    id,
    context_id,
    skill_name,
    case
        when not comparable then 'too_early'
        when improved_p <= 0.004 and after_rate <= 0.9 * before_rate then 'improved'
        when regressed_p <= 0.004 and after_rate >= 1.1 * before_rate then 'regressed'
        when finished or abs(after_rate - before_rate) + margin <= before_rate / 4 then 'unchanged'
        else 'too_early'
    end as verdict,
    live_at,
    measured_until_at,
    before_total_count,
    before_failure_count,
    before_rate,
    wilson_low(before_failure_count, before_total_count) as before_rate_low,
    wilson_high(before_failure_count, before_total_count) as before_rate_high,
    after_total_count,
    after_failure_count,
    after_rate,
    wilson_low(after_failure_count, after_total_count) as after_rate_low,
    wilson_high(after_failure_count, after_total_count) as after_rate_high,
    improved_p,
    regressed_p
from tests
