-- One row per skill, with its largest kinds of failure in one context or in all. The skill's own come first.
with kinds as (
    select
        skill_name,
        kind_id,
        cause,
        sum(failure_count)::bigint as kind_failure_count,
        count(context_id) as context_count,
        min(first_seen_at) as first_at,
        max(last_seen_at) as last_at,
        -- Where a kind is met in many contexts, its samples come from the three that have it most.
        arg_min({context_id: context_id, pattern: pattern, reasons: examples, calls: tool_calls, errors: tool_errors},
            (-failure_count, context_id), 3) as samples
    from failure_clusters
    where ($pooled or coalesce(context_id, '') = $context_id) and $skill_name in ('', skill_name)
    group by skill_name, kind_id, cause
),

inferred as (
    select distinct skill_name
    from failure_rates
    where inferred_count > 0 and ($pooled or coalesce(context_id, '') = $context_id)
)

select
    skill_name,
    skill_name in (select skill_name from inferred) as inferred,
    sum(kind_failure_count)::bigint as failure_count,
    (sum(kind_failure_count) filter (cause = 'environment'))::bigint as environment_count,
    count(*) as kind_count,
    list({
        pattern: samples[1].pattern,
        kind_id: kind_id,
        cause: cause,
        failure_count: kind_failure_count,
        context_count: context_count,
        first_seen_at: first_at,
        last_seen_at: last_at,
        tool_calls: samples[1].calls[:4],
        tool_errors: samples[1].errors[:2],
        examples: flatten([
            [{context_id: if($pooled, s.context_id, null), reason: r} for r in s.reasons[:if(len(samples) = 1, 3, 1)]] for s in samples
        ])
    } order by cause = 'environment', kind_failure_count desc, samples[1].pattern)[:$kind_limit] as clusters,
    count(*) over () as row_count
from kinds
group by skill_name
order by sum(kind_failure_count) filter (cause = 'skill') desc nulls last, skill_name
limit $limit
