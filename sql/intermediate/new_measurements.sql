-- One row per change that this analysis measures: its two sides and the verdict. Key: id. docs/measure-impact.md has the reasons.
-- Materialized.
with thresholds as (
    select
        0.004 as max_p,
        -- These two are shares of the rate before the change.
        0.1 as min_change,
        0.25 as max_unchanged_difference,
        -- This share of a rise must remain without its worst stretch.
        0.5 as min_lasting_share
),

tested as (
    select
        c.id, c.live_at, c.measured_until_at, c.finished, s.min_runs,
        if(c.friction_pattern is null, 'failure', 'tool_error') as measure,
        n.* exclude (id) replace (
            coalesce(n.before_total_count, 0) as before_total_count, coalesce(n.before_failure_count, 0) as before_failure_count,
            coalesce(n.after_total_count, 0) as after_total_count, coalesce(n.after_failure_count, 0) as after_failure_count
        ),
        t.* exclude (id),
        t.id is not null as is_comparable,
        t.improved_p <= max_p and t.highest_after_rate <= (1 - min_change) * n.compared_before_rate as fell,
        t.regressed_p <= max_p and t.lowest_after_rate >= (1 + min_change) * n.compared_before_rate as rose,
        coalesce(n.lasting_excess_rate >= min_lasting_share * n.excess_rate, true) as lasted,
        abs(n.compared_after_rate - n.compared_before_rate) + t.margin <= max_unchanged_difference * n.compared_before_rate as is_level,
        t.plain_p <= max_p and n.compared_after_rate >= (1 + min_change) * n.compared_before_rate
            and (t.regressed_p_without_service > max_p or t.after_rate_without_service < (1 + min_change) * n.compared_before_rate) as service_explains,
        t.plain_p <= max_p and least(t.improved_p, t.regressed_p) > max_p as controls_explain
    from open_changes as c
    left join change_counts as n on c.id = n.id
    left join change_tests as t on c.id = t.id
    cross join analysis_settings as s
    cross join thresholds
    where not c.is_control
)

select
    id,
    case
        when not is_comparable then 'too_early'
        when fell then 'improved'
        when rose and lasted then 'regressed'
        when is_level or (finished and has_other_tasks is not true and service_explains is not true) then 'unchanged'
        else 'too_early'
    end as verdict,
    case
        when verdict in ('improved', 'regressed') then null
        when before_total_count < min_runs then format('fewer than {} runs came before the change', min_runs)
        when after_total_count < min_runs and late_count > 0 then 'runs since the change still report the version from before it'
        when after_total_count < min_runs then format('fewer than {} runs came after the change', min_runs)
        when smaller_weight < min_runs - 1e-6 then format('the runs of one side belong to fewer than {} conversations or tasks', min_runs)
        when not shares_a_model then 'the model changed too, so no runs are alike on both sides'
        when not is_comparable then 'too few runs have the same context, model and task on both sides'
        when service_explains then 'the rise rests on errors of a service, which may have been down'
        when controls_explain then 'the contexts without the overlay do not rule out that the difference came to everyone'
        when rose then 'the added failures fall in one short stretch, as those of an outage do'
        when has_other_tasks and not is_level then 'other tasks ran after the change than before it'
    end as verdict_reason,
    measure,
    live_at,
    measured_until_at,
    before_total_count,
    before_failure_count,
    before_failure_count / nullif(before_total_count, 0) as before_rate,
    wilson_low(before_failure_count / before_effect, before_total_count / before_effect) as before_rate_low,
    wilson_high(before_failure_count / before_effect, before_total_count / before_effect) as before_rate_high,
    after_total_count,
    after_failure_count,
    after_failure_count / nullif(after_total_count, 0) as after_rate,
    wilson_low(after_failure_count / after_effect, after_total_count / after_effect) as after_rate_low,
    wilson_high(after_failure_count / after_effect, after_total_count / after_effect) as after_rate_high,
    improved_p,
    regressed_p,
    compared_before_rate,
    compared_after_rate,
    control_before_rate,
    control_after_rate
from tested
