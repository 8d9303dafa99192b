-- One row per open change whose sides can be compared, with the p-values of its test. Key: id. docs/measure-impact.md has the reasons.
-- The test is made once as it stands, and again for each way in which the controls or a service's errors may explain the difference. The worst result counts.
with thresholds as (
    select
        -- Controls always count if their difference has at most this many times the variance of the change's own.
        2 as max_control_variance_ratio,
        -- Any others count if they moved the same way by this many standard errors, which chance gives one time in ten.
        1.28 as min_control_z
),

sides as materialized (
    select
        c.id, c.control_id,
        n.compared_before_rate as before_rate, n.compared_after_rate as after_rate, n.before_size, n.after_size, n.service_shift,
        coalesce(round(n.before_size * n.picked_share), 0)::bigint as picked_size,
        -- How much lower the picked period's rate could have been, with the change still being made.
        least(n.picked_rate, n.weighted_picked_rate) - c.threshold_rate as slack,
        -- A change that follows no flag was not picked for a bad week.
        case when slack >= -1e-9 or c.was_picked then n.weighted_picked_rate + n.compared_before_rate - n.weighted_before_rate end as picked_rate
    from open_changes as c
    join change_counts as n on c.id = n.id
    cross join analysis_settings
    where least(n.before_size, n.after_size) >= min_runs - 1e-6
),

-- A continuity correction of half a failure and half a pass on each side keeps the variance and the odds finite.
controls as (
    select
        id as control_id, before_rate as control_before_rate, after_rate as control_after_rate,
        1 / before_size + 1 / after_size as control_inverse_size,
        (before_rate * before_size + 0.5) / (before_size + 1) as smooth_before,
        (after_rate * after_size + 0.5) / (after_size + 1) as smooth_after,
        smooth_before * (1 - smooth_before) / before_size + smooth_after * (1 - smooth_after) / after_size as control_variance,
        smooth_after * (1 - smooth_before) / (smooth_before * (1 - smooth_after)) as odds_ratio,
        1 / (before_size * smooth_before * (1 - smooth_before)) + 1 / (after_size * smooth_after * (1 - smooth_after)) as log_odds_variance
    from sides
),

controlled as (
    select
        s.*, c.* exclude (control_id),
        sign(after_rate - before_rate) * (control_after_rate - control_before_rate) >= min_control_z * sqrt(control_variance) as moved_alike,
        moved_alike or control_inverse_size <= max_control_variance_ratio * (1 / before_size + 1 / after_size) as is_informative,
        before_rate * odds_ratio / (1 - before_rate + before_rate * odds_ratio) as rate_by_odds
    from sides as s
    left join controls as c on s.control_id = c.control_id
    cross join thresholds
),

-- The shift is subtracted from the rate after the change, and its variance reduces the effective sample size.
adjusted as (
    select
        *,
        least(1, greatest(0, after_rate - shift)) as adjusted_rate,
        round(before_size)::bigint as before_total,
        round(before_rate * before_total)::bigint as before_failures,
        greatest(1, round(1 / (1 / after_size + variance / greatest(1e-6, (before_rate + after_rate) * (2 - before_rate - after_rate) / 4))))::bigint as after_total,
        before_total + after_total as total,
        before_failures + round(adjusted_rate * after_total)::bigint as failures,
        -- With fewer failures than this in the picked period, the change would not have been made.
        greatest(0, least(before_failures, picked_size, coalesce(ceil((picked_rate - greatest(slack, 0)) * picked_size - 1e-6), 0)))::bigint as flagging_count
    from (
        select *, unnest([
            {'shifted_by': 'nothing', 'shift': 0, 'variance': 0},
            {'shifted_by': 'service', 'shift': case when service_shift > 0 then service_shift end, 'variance': 0},
            {'shifted_by': 'controls', 'shift': case when is_informative then control_after_rate - control_before_rate end, 'variance': control_variance},
            {'shifted_by': 'controls', 'shift': case when moved_alike then rate_by_odds - before_rate end, 'variance': (rate_by_odds * (1 - rate_by_odds)) ** 2 * log_odds_variance}
        ], max_depth := 2)
        from controlled
    )
    where shift is not null
),

tests as (
    select
        *,
        -- The probability of this many failures before the change if it has no effect, given that it was picked.
        least(1, exp(
            log_hypergeometric_sum(failures, total, before_total, before_failures, failures)
            - log_hypergeometric_sum(failures, total, picked_size, flagging_count, failures)
        )) as improved_p,
        -- Selection bias can only hide a regression, so this tail needs no correction.
        least(1, exp(log_hypergeometric_sum(failures, total, before_total, 0, before_failures))) as regressed_p
    from adjusted
)

select
    id,
    max(improved_p) as improved_p,
    max(regressed_p) as regressed_p,
    max(least(improved_p, regressed_p)) filter (shifted_by = 'nothing') as plain_p,
    max(regressed_p) filter (shifted_by = 'service') as regressed_p_without_service,
    min(adjusted_rate) filter (shifted_by = 'service') as after_rate_without_service,
    min(adjusted_rate) as lowest_after_rate,
    max(adjusted_rate) as highest_after_rate,
    max(z_95() * sqrt(failures / total * (1 - failures / total) * (1 / before_total + 1 / after_total))) filter (shifted_by = 'nothing') as margin,
    max(control_before_rate) as control_before_rate,
    max(control_after_rate) as control_after_rate
from tests
group by id
