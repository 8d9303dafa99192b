-- One row per scope and skill that fails significantly more than it did. Key: pooled, context_id, skill_name.
-- The counts are of runs before and since the change point, which may lie in the week before the window.
-- threshold_rate is the lowest failure_count / total_count at which the skill would still be listed.
-- Materialized.
with thresholds as (
    select
        -- Log-likelihood ratios: how far below the best a change point is still plausible, and what shows that a rise has ended.
        3 as plausible_log_ratio,
        5 as ended_log_ratio,
        -- One success counts for no more than this, so that it cannot end a rise in which all else fails.
        1.5 as max_success_log_ratio,
        -- A commit may take this long to reach the agents. Models and versions are compared over this long on either side.
        hours_us(24) as margin_us,
        -- A model or a version is new when its share of the observations grows by this much.
        0.5 as min_share_growth
),

scopes as (
    select
        *,
        row_number() over () as scope,
        (before_rate * before_size + 0.5) / (before_size + 1) as old_rate,
        (since_rate * since_size + 0.5) / (since_size + 1) as new_rate
    from rise_tests
),

members as materialized (
    select s.*, o.* exclude (skill_name, context_id, pooled)
    from scopes as s
    join (
        select * replace (if(pooled, null, context_id) as context_id)
        from rise_observations, (values (true), (false)) as kinds (pooled)
        where coalesce((select only_context_id from analysis_settings), context_id) is not distinct from context_id
    ) as o on s.pooled = o.pooled and s.skill_name = o.skill_name and s.context_id is not distinct from o.context_id
),

-- The cumulative sum (CUSUM) of how much better the new rate explains all from a time on than the old. It peaks at the change point.
sums as (
    select *, max(log_ratio) over (partition by scope) as peak
    from (
        select
            scope, start_us,
            lead(start_us) over newest_first as previous_us,
            sum((
                failed_share * ln(new_rate / old_rate)
                + (1 - failed_share) * greatest(ln((1 - new_rate) / (1 - old_rate)), -max_success_log_ratio)
            )::decimal(18, 6)) over newest_first as log_ratio
        from members, thresholds
        window newest_first as (partition by scope order by start_us desc)
    )
    where previous_us < start_us
),

change_points as materialized (
    select
        scope,
        max(start_us) filter (log_ratio = peak) as since_us,
        min(previous_us) filter (log_ratio >= peak - plausible_log_ratio) as earliest_us,
        max(start_us) filter (log_ratio >= peak - plausible_log_ratio) as latest_us,
        max(start_us) filter (log_ratio <= -ended_log_ratio) as recovered_us
    from sums, thresholds
    group by scope
    having since_us > coalesce(recovered_us, 0)
),

new_values as (
    select scope, list(attribute) as attributes
    from (
        select
            scope, attribute,
            count(*) filter (is_since) / sum(count(*) filter (is_since)) over same_attribute
                - count(*) filter (not is_since) / nullif(sum(count(*) filter (not is_since)) over same_attribute, 0) as growth
        from (
            select scope, start_us >= since_us as is_since, unnest(['model', 'version']) as attribute, unnest([model, skill_version]) as value
            from members
            join change_points using (scope)
            cross join thresholds
            where start_us between earliest_us - margin_us and earliest_us or start_us between latest_us and latest_us + margin_us
        )
        where value is not null
        group by scope, attribute, value
        window same_attribute as (partition by scope, attribute)
    ), thresholds
    where growth >= min_share_growth
    group by scope
),

counts as (
    select
        scope, pooled, context_id, skill_name, needed_share, since_us, earliest_us, latest_us,
        sum(failure_count) filter (start_us < since_us)::bigint as before_failure_count,
        sum(total_count) filter (start_us < since_us)::bigint as before_total_count,
        sum(failure_count) filter (start_us >= since_us)::bigint as failure_count,
        sum(total_count) filter (start_us >= since_us)::bigint as total_count
    from members
    join change_points using (scope)
    group by scope, pooled, context_id, skill_name, needed_share, since_us, earliest_us, latest_us
)

select
    pooled,
    c.context_id,
    c.skill_name,
    make_timestamptz(since_us) as since_at,
    before_failure_count,
    before_total_count,
    failure_count,
    total_count,
    needed_share * failure_count / total_count as threshold_rate,
    coalesce(nullif(concat_ws(', and ',
        coalesce(
            'since edit ' || e.id || ' went live',
            'since commit ' || left(t."commit", 7),
            case when list_contains(attributes, 'version') then 'since its version changed' end
        ),
        case when list_contains(attributes, 'model') then 'since the model changed' end
    ), ''), 'nothing known changed') as detail
from counts as c
cross join thresholds
left join new_values using (scope)
-- An overlay's edit makes no commit, and hides those of the global skill.
left join stored_proposals as e
    on c.context_id = e.context_id and c.skill_name = e.skill_name and epoch_us(e.live_at) between earliest_us - margin_us and latest_us
-- The first text is where the history starts, not a change.
left join skill_texts as t
    on c.skill_name = t.skill_name and t.text_number > 1 and epoch_us(t.live_at) between earliest_us - margin_us and latest_us
qualify row_number() over (partition by scope order by abs(epoch_us(e.live_at) - since_us), e.id, abs(epoch_us(t.live_at) - since_us), t.text_number desc) = 1
