-- One row per period and failure of its compared time that came in the hours or days of an outage. Key: period, run_id.
-- A skill can bring a service's errors on itself, so wording alone decides nothing here. See docs/understand-flags.md.
-- Materialized.
with thresholds as (
    select
        -- A skill's hour is bad when at least this many traces, and this share of its runs, fail in one way.
        2 as min_trace_count,
        0.25 as min_bad_rate,
        -- The same limits for failures in any wording, counted in the hour itself or
        -- together with the three hours on either side.
        5 as min_any_trace_count,
        0.5 as min_any_bad_rate,
        -- A way of failing is rare for a skill at or below this rate, over at least this many runs.
        0.05 as max_seldom_rate,
        10 as min_other_count,
        -- The most bad hours that are an outage, and the most for one skill alone.
        72 as max_bad_hours,
        24 as max_lone_hours,
        -- Bad hours that lie further apart than max_bad_hours need healthy runs between them. Vague words may occur at this rate there.
        0.01 as max_vague_between_rate,
        3 as min_unknown_skill_count,
        -- Failures are occasional when they all come within so many hours. Vague words may occur this often outside bad hours.
        48 as max_occasional_hours,
        5 as max_vague_count,
        -- A shared service is down while so many skills have its error in so many traces a day.
        -- One skill fewer will do for a skill that had so many runs before.
        3 as min_day_trace_count,
        2 as min_unavailable_skill_count,
        3 as min_connection_skill_count,
        20 as min_before_count
),

hours as materialized (
    select
        *,
        sum(run_count) over (partition by period, skill_name) as skill_run_count,
        sum(run_count) over (partition by period, skill_name, hour // 24) as day_run_count,
        sum(run_count) over (partition by period, skill_name order by hour) - run_count as before_count,
        sum(run_count) over (partition by period, skill_name order by hour range between 3 preceding and 3 following) as nearby_count
    from (select period, skill_name, run_us // hours_us(1) as hour, count(*) as run_count from period_runs group by all)
),

-- A series is one way in which a skill fails: a class of wording, or else a kind.
failures as materialized (
    select *, run_us // hours_us(1) as hour, hash(period, skill_name, coalesce(class, kind_id)) as series_id
    from period_runs
    where failure_id is not null and class is distinct from 'request'
),

failed_hours as (
    select
        f.*,
        (class is not null and trace_count >= min_trace_count and failure_count >= min_bad_rate * run_count)
            or (trace_count >= min_any_trace_count and failure_count >= min_any_bad_rate * run_count)
            or (sum(trace_count) over nearby >= min_any_trace_count and sum(failure_count) over nearby >= min_any_bad_rate * nearby_count) as is_bad
    from (select period, skill_name, series_id, class, hour, count(*) as failure_count, count(distinct trace) as trace_count from failures group by all) as f
    join hours using (period, skill_name, hour)
    cross join thresholds
    window nearby as (partition by series_id order by hour range between 3 preceding and 3 following)
),

-- An outage seldom starts on the hour, so the hours on either side of a bad one go with it, even those without a run.
series_hours as (
    select
        period, skill_name, series_id, class, hour + shift as hour,
        sum(if(shift = 0, failure_count, 0)) as failure_count,
        bool_or(is_bad and shift = 0) as is_bad,
        bool_or(is_bad) as near_bad
    from failed_hours, (values (-1), (0), (1)) as shifts (shift)
    where shift = 0 or is_bad
    group by period, skill_name, series_id, class, hour + shift
),

-- A series' span runs from its first bad hour to its last. Its other runs are those away from every bad hour.
spanned_hours as (
    select
        *,
        min(hour) filter (is_bad) over series as first_bad_hour,
        max(hour) filter (is_bad) over series as last_bad_hour,
        hour between first_bad_hour and last_bad_hour as in_span,
        min(before_count) filter (is_bad) over series as before_span_count,
        max(before_count + run_count) filter (is_bad) over series - before_span_count as span_count
    from series_hours
    left join hours using (period, skill_name, hour)
    window series as (partition by series_id)
),

judged_hours as materialized (
    select
        period, skill_name, series_id, class, hour,
        count(*) filter (is_bad) over series as bad_hour_count,
        sum(if(near_bad, 0, failure_count)) over series as other_failure_count,
        max(skill_run_count) over series - sum(if(near_bad, run_count, 0)) over series as other_count,
        sum(if(in_span and not near_bad, failure_count, 0)) over series as between_failure_count,
        span_count - sum(if(in_span and near_bad, run_count, 0)) over series as between_count,
        (last_bad_hour - first_bad_hour >= max_bad_hours and (between_count < min_other_count
            or between_failure_count > if(class = 'vague', max_vague_between_rate, max_seldom_rate) * between_count)) is true as is_lasting,
        other_count >= min_other_count and other_failure_count <= max_seldom_rate * other_count
            and bad_hour_count <= max_bad_hours and not is_lasting as is_seldom,
        near_bad and (class in ('listed', 'provider') is true or (is_seldom and (class is not null or before_span_count >= min_other_count))) as is_down,
        is_down and class is not null and (bad_hour_count <= max_lone_hours or class in ('listed', 'provider')) as is_down_alone,
        class is not null and (max(hour) over series - min(hour) over series < max_occasional_hours
            or (is_seldom and (class <> 'vague' or other_failure_count <= max_vague_count))) as is_occasional
    from spanned_hours, thresholds
    window series as (partition by series_id)
),

outage_hours as (
    select period, hour, true as is_outage
    from judged_hours, thresholds
    where is_down
    group by period, hour
    having bool_or(is_down_alone)
        or count(distinct skill_name) filter (class is not null) > 1
        or count(distinct skill_name) >= any_value(min_unknown_skill_count)
),

-- A skill has a service's error on a day when that error is not rare there.
days as (
    select
        period, skill_name, kind_id, class, hour // 24 as day,
        count(distinct trace) >= any_value(min_day_trace_count) and count(*) > any_value(max_seldom_rate * day_run_count) as has_error,
        min(before_count) as before_count
    from failures
    join hours using (period, skill_name, hour)
    cross join thresholds
    where class in ('unavailable', 'connection')
    group by period, skill_name, kind_id, class, day
),

outage_days as (
    select period, skill_name, kind_id, class, day, true as is_service_down
    from days, thresholds
    qualify count(distinct skill_name) filter (has_error) over (partition by period, kind_id order by day range between 1 preceding and 1 following)
        + (min(before_count) filter (has_error) over (partition by period, skill_name, kind_id) >= min_before_count is true)::int
        >= if(class = 'unavailable', min_unavailable_skill_count, min_connection_skill_count)
)

select period, in_period, failure_id as run_id, if(class is null, 'burst', 'wording') as excused_by
from (select *, hour // 24 as day from failures) as f
join (select series_id, hour, is_down, is_occasional from judged_hours where class is not null or is_down) using (series_id, hour)
left join outage_hours using (period, hour)
left join outage_days using (period, skill_name, kind_id, class, day)
window same_hour as (partition by period, kind_id order by run_us range between hours_us(1) preceding and hours_us(1) following)
qualify is_service_down
    or (is_outage and (is_down or is_occasional))
    or (is_occasional and min(skill_name) over same_hour <> max(skill_name) over same_hour)
