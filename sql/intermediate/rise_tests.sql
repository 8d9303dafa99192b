-- One row per scope and skill whose last days fail significantly more than those before.
-- Key: pooled, context_id, skill_name.
-- The rates are standardized over contexts and tasks, so that a shift of traffic moves neither. See docs/understand-flags.md.
-- Materialized.
with thresholds as (
    select
        8 as min_log_ratio,
        1.5 as min_odds_ratio,
        4 as min_failure_count
),

-- The numbers of last days that are tried: 1 to 7, then 8, 16, 32 and so on, and the whole window.
splits as (
    select unnest(list_filter(generate_series(1, window_days), lambda n: n < 8 or bit_count(n) = 1 or n = window_days)) as last_days
    from (select (as_of_us - window_start_us) // hours_us(24) as window_days from period_settings)
),

days as (
    select skill_name, context_id, task_id, day, count(*) as n, sum(failed_share) as failed
    from (
        select
            skill_name, context_id, day, failed_share,
            case when count(*) over (partition by skill_name, context_id, task_id) > 1 then task_id end as task_id
        from rise_observations, analysis_settings
        where only_context_id is null or context_id = only_context_id
    )
    group by skill_name, context_id, task_id, day
),

tasks as (
    select
        skill_name, context_id, task_id, last_days,
        sum(if(day >= last_days, n, 0)) as before_n,
        sum(if(day >= last_days, failed, 0)) as before_failed,
        sum(n) - before_n as since_n,
        sum(failed) - before_failed as since_failed,
        arg_max(failed, day) as first_failed,
        task_id is not null and least(before_n, since_n) = 0 as one_sided
    from days, splits
    group by skill_name, context_id, task_id, last_days
),

-- A task with runs on both sides is a stratum. Any other counts once, by its first day, among its context's runs without a task.
context_strata as materialized (
    select
        skill_name, context_id, last_days,
        case when not one_sided then task_id end as stratum,
        sum(if(one_sided, sign(before_n), before_n))::double as before_n,
        sum(if(one_sided, sign(before_n) * first_failed, before_failed))::double as before_failed,
        sum(if(one_sided, sign(since_n), since_n))::double as since_n,
        sum(if(one_sided, sign(since_n) * first_failed, since_failed))::double as since_failed
    from tasks
    group by skill_name, context_id, last_days, stratum
),

-- The contexts with runs on one side only make one more stratum of the pooled scope, in which each counts once.
strata as (
    select skill_name, context_id, last_days, before_n, before_failed, since_n, since_failed, false as pooled_only
    from context_strata
    union all
    select
        skill_name, null, last_days,
        sum(sign(before_n)), sum(before_failed / greatest(before_n, 1)), sum(sign(since_n)), sum(since_failed / greatest(since_n, 1)), true
    from context_strata
    where least(before_n, since_n) = 0
    group by skill_name, last_days
),

-- Strata have Mantel-Haenszel weights, and each side has Kish's effective sample size.
standardized as (
    select
        pooled,
        case when not pooled then context_id end as scope_id,
        skill_name,
        last_days,
        round(sum(weight * before_failed / before_n) / sum(weight), 9) as before_rate,
        round(sum(weight * since_failed / since_n) / sum(weight), 9) as since_rate,
        round(sum(weight) ** 2 / sum(weight ** 2 / before_n), 6) as before_size,
        round(sum(weight) ** 2 / sum(weight ** 2 / since_n), 6) as since_size
    from (select *, before_n * since_n / (before_n + since_n) as weight from strata where least(before_n, since_n) > 0)
    join (values (true), (false)) as scopes (pooled) on pooled or not pooled_only
    where pooled or (select by_context from analysis_settings)
    group by pooled, scope_id, skill_name, last_days
),

-- Each of a skill's contexts is one more test, which Bonferroni's correction allows for.
tested as (
    select
        standardized.*,
        binomial_log_likelihood_ratio(before_rate, before_size, since_rate, since_size) as log_ratio,
        min_log_ratio + if(pooled and only_context_id is null, 0, ln(context_count)) as needed_log_ratio,
        greatest(min_failure_count / since_size, min_odds_ratio * before_rate / (1 + (min_odds_ratio - 1) * before_rate)) as min_rate
    from standardized
    join (
        select skill_name, greatest(count(distinct context_id), 1) as context_count from rise_observations group by skill_name
    ) using (skill_name)
    cross join thresholds
    cross join analysis_settings
)

select
    pooled, scope_id as context_id, skill_name, before_rate, before_size, since_rate, since_size,
    -- The smallest share of these failures that would still have passed, to a thousandth.
    list_min([
        step / 1000 for step in generate_series(1, 1000)
        if step / 1000 * since_rate >= min_rate
            and binomial_log_likelihood_ratio(before_rate, before_size, step / 1000 * since_rate, since_size) >= needed_log_ratio
    ]) as needed_share
from (
    select * from tested
    where since_rate >= min_rate and log_ratio >= needed_log_ratio
    qualify row_number() over (partition by pooled, scope_id, skill_name order by log_ratio desc, last_days) = 1
)
