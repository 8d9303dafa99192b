-- One row per scope, skill and kind of concern. Key: pooled, context_id, skill_name, kind.
-- Where contexts are the scopes, a rise over all of them is listed too, since each alone may have too few runs to show it.
-- Materialized.
with beside_peers as (
    select c.* replace (c.is_raised and p.is_chance is not true as is_raised, greatest(c.threshold_rate, p.lowest_rate) as threshold_rate)
    from concern_counts as c
    left join concern_peer_tests as p
        on c.context_id is not distinct from p.context_id and c.skill_name = p.skill_name and c.kind = p.kind
        and c.tool_name is not distinct from p.tool_name and c.pattern is not distinct from p.pattern
),

counted as (
    select
        not by_context as pooled,
        c.* exclude (is_raised) replace (
            if(w.flagged, 'failing', c.kind) as kind,
            if(w.flagged, w.threshold_rate, c.threshold_rate) as threshold_rate
        )
    from beside_peers as c
    cross join analysis_settings
    left join window_rates as w
        on c.kind in ('costly', 'suspected') and w.pooled <> by_context and c.context_id is not distinct from w.context_id and c.skill_name = w.skill_name
    where if(w.flagged, c.kind = 'costly', c.is_raised)
    -- Of a skill's kinds of friction, only the one that most conversations meet is listed.
    qualify row_number() over (partition by c.context_id, c.skill_name, c.kind order by c.conversation_count desc, c.run_count desc, c.tool_name, c.pattern) = 1
),

rising as (
    select
        r.pooled, r.context_id, r.skill_name, 'rising' as kind, excerpt(r.detail, 400) as detail, coalesce(w.inferred_count > 0, false) as inferred,
        r.failure_count as run_count, r.total_count, r.threshold_rate, r.since_at, r.before_failure_count, r.before_total_count
    from rises as r
    cross join analysis_settings
    left join window_rates as w on r.pooled = w.pooled and r.context_id is not distinct from w.context_id and r.skill_name = w.skill_name
    where by_context or r.pooled
    -- A pooled rise that has only one context's runs is that context's.
    qualify row_number() over (partition by r.skill_name, r.since_at, r.total_count, r.before_total_count order by r.pooled) = 1 or not r.pooled
)

select * from counted
union all by name
select * from rising
