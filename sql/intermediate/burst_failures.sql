-- One row per period and failure in a burst: one kind of failure, across several skills, well above that kind's usual rate. Key: period, run_id.
-- Distances are counted in runs, not minutes, so that the test is the same for a quiet and a busy platform.
-- Each period is judged on its own, from the runs of its compared time.
-- Materialized.
with thresholds as (
    select
        -- The size of a burst.
        5 as min_failure_count,
        3 as min_skill_count,
        hours_us(72) as max_duration_us,
        -- A kind is sparse if it is this rare, or if several skills have it for a short time and at a low rate.
        2 as max_rare_count,
        8 as min_dense_count,
        3 as min_dense_count_per_hour,
        -- The usual gap is this quantile of the gaps, weighted by their length, so that a long outage does not shorten it.
        0.85 as usual_gap_quantile,
        -- A streak ends at a gap that is not this many times shorter than usual, or that is long in both runs and time.
        8 as min_gap_ratio,
        20 as max_gap_runs,
        hours_us(2) as max_gap_us,
        -- Log-likelihood ratios that a streak must reach: as a whole, and without the skills that failed most.
        7 as min_log_ratio,
        4 as min_spread_log_ratio,
        2 as worst_skill_count,
        -- The comparison with the same skills outside the streak, which counts runs in buckets of time.
        hours_us(0.25) as bucket_us,
        3 as min_rate_ratio,
        20 as min_outside_count,
        10 as min_before_count
),

failures as materialized (
    select period, in_period, failure_id as run_id, trace, skill_name, run_us, kind_id,
        row_number() over (partition by period order by run_us, run) as position,
        count(*) over (partition by period) as run_count
    from period_runs
    qualify failure_id is not null
),

kinds as (
    select
        period,
        kind_id,
        skill_count >= min_skill_count as is_widespread,
        failure_count <= max_rare_count or (
            skill_count > 1 and duration_us <= max_duration_us
            and failure_count < greatest(min_dense_count, min_dense_count_per_hour * duration_us / hours_us(1))
        ) as is_sparse
    from (
        select period, kind_id, count(*) as failure_count, count(distinct skill_name) as skill_count, max(run_us) - min(run_us) as duration_us
        from failures
        group by period, kind_id
    ), thresholds
),

-- Kinds too sparse for a burst of their own are pooled, which finds an outage whose wording keeps changing.
series as (
    select f.* exclude (kind_id), hash(f.period, f.kind_id) as series_id
    from failures as f
    semi join (select period, kind_id from kinds where is_widespread) using (period, kind_id)
    union all
    select f.* exclude (kind_id), hash(f.period, 'sparse') as series_id
    from failures as f
    semi join (select period, kind_id from kinds where is_sparse) using (period, kind_id)
),

gaps as materialized (
    select
        *,
        position - lag(position, 1, 0) over in_order as gap,
        run_us - lag(run_us) over in_order as gap_us
    from series
    window in_order as (partition by series_id order by position)
),

usual as (
    select series_id, min(gap) as gap
    from (
        select series_id, gap, sum(gap) over (partition by series_id order by gap) / sum(gap) over (partition by series_id) as share
        from (
            select series_id, gap from gaps
            union all
            select series_id, max(run_count) + 1 - max(position) from gaps group by series_id
        )
    ), thresholds
    where share >= usual_gap_quantile
    group by series_id
),

streaks as materialized (
    select
        g.period, g.in_period, g.run_id, g.trace, g.skill_name, g.run_us, g.position, g.run_count, g.series_id,
        count(*) over (partition by g.series_id) as series_count,
        sum(if(g.gap_us is null or min_gap_ratio * g.gap > u.gap or (g.gap > max_gap_runs and g.gap_us > max_gap_us), 1, 0))
            over (partition by g.series_id order by g.position) as streak
    from gaps as g
    join usual as u on g.series_id = u.series_id
    cross join thresholds
),

-- A skill's repeated failures in one trace count once.
streak_skills as (
    select
        period, series_id, streak, skill_name,
        count(distinct trace) as failure_count,
        row_number() over (partition by series_id, streak order by count(distinct trace) desc, skill_name) as rank,
        min(run_us) as start_us, max(run_us) as end_us, min(position) as first_position, max(position) as last_position,
        max(run_count) as run_count, max(series_count) as series_count
    from streaks
    group by period, series_id, streak, skill_name
),

measured as (
    select
        period, series_id, streak,
        list(skill_name) as skill_names,
        min(start_us) as start_us,
        max(end_us) as end_us,
        sum(failure_count) as streak_count,
        sum(failure_count) filter (rank > worst_skill_count) as spread_count,
        max(series_count) as kind_count,
        max(last_position) - min(first_position) + 1 as inside_count,
        inside_count * (kind_count - streak_count + 1) / (max(run_count) - inside_count + 1) as expected_count
    from streak_skills, thresholds
    group by period, series_id, streak
    having streak_count >= any_value(min_failure_count) and count(*) >= any_value(min_skill_count)
),

-- A streak must be significantly denser than usual.
-- A very long one is a lasting change, which the skills must adapt to.
candidates as materialized (
    select
        period, series_id, streak, streak_count, inside_count,
        start_us // bucket_us as first_bucket,
        end_us // bucket_us as last_bucket,
        unnest(skill_names) as skill_name
    from measured, thresholds
    where end_us - start_us <= max_duration_us
        and poisson_log_likelihood_ratio(streak_count, expected_count) >= min_log_ratio + ln(kind_count)
        and poisson_log_likelihood_ratio(spread_count, expected_count) >= min_spread_log_ratio
),

-- The runs of the skills in a candidate, and their failures of its kind.
buckets as (
    select series_id, skill_name, bucket, r.run_count, coalesce(f.failure_count, 0) as failure_count
    from (select period, skill_name, run_us // bucket_us as bucket, count(*) as run_count from period_runs, thresholds group by all) as r
    join (select distinct period, series_id, skill_name from candidates) using (period, skill_name)
    left join (
        select series_id, skill_name, run_us // bucket_us as bucket, count(*) as failure_count from streaks, thresholds group by all
    ) as f using (series_id, skill_name, bucket)
),

-- The streak must also be unusual for those skills, and they must have run before it.
comparisons as (
    select
        c.series_id, c.streak,
        c.streak_count / least(c.inside_count, sum(run_count) filter (bucket between first_bucket and last_bucket)) as streak_rate,
        sum(run_count) filter (bucket < first_bucket - 1) as before_count,
        sum(run_count) filter (bucket not between first_bucket - 1 and last_bucket + 1) as outside_count,
        sum(failure_count) filter (bucket not between first_bucket - 1 and last_bucket + 1) as outside_failure_count
    from buckets as b
    join candidates as c on b.series_id = c.series_id and b.skill_name = c.skill_name
    cross join (select baseline_us // bucket_us as baseline_buckets from period_settings, thresholds)
    where bucket between first_bucket - baseline_buckets and last_bucket + baseline_buckets
    group by c.series_id, c.streak, c.streak_count, c.inside_count
),

bursts as (
    select series_id, streak
    from comparisons, thresholds
    where outside_count >= min_outside_count
        and before_count >= min_before_count
        and streak_rate >= min_rate_ratio * (outside_failure_count + 1) / (outside_count + 1)
)

select distinct period, in_period, run_id
from streaks
semi join bursts using (series_id, streak)
