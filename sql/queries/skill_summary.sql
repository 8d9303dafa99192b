-- The rates of the failure table, each with the largest kind of its own failures: pooled ones, or the flagged ones of each context.
with kinds as (
    select case when not $pooled then context_id end as scope, skill_name, min(pattern) as pattern, sum(failure_count) as failure_count
    from failure_clusters
    where cause = 'skill'
    group by scope, skill_name, kind_id
),

tops as (
    select scope, skill_name, arg_min(pattern, (-failure_count, pattern)) as top_pattern
    from kinds
    group by scope, skill_name
)

select r.* replace (redact(r.context_id) as context_id, redact(r.skill_name) as skill_name), t.top_pattern
from window_rates as r
left join tops as t on r.context_id is not distinct from t.scope and r.skill_name = t.skill_name
where r.pooled = $pooled and (r.pooled or r.flagged)
order by r.flagged desc, r.own_failure_rate desc, r.own_failure_count desc, r.skill_name, r.context_id
