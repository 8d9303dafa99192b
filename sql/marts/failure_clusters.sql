-- One row per context, skill, kind of reason and cause, in the window. Key: context_id, skill_name, kind_id, cause.
-- Examples and tool errors are whole, as logged, so that they can be redacted before they are cut.
-- Materialized.
with failures as materialized (
    select
        hash(context_id, skill_name, kind_id, cause) as cluster,
        context_id, skill_name, kind_id, cause, pattern, reason, trace_id, run_at, inferred
    from window_runs
    where is_failure(outcome) and not older_text
),

clusters as (
    select
        cluster, context_id, skill_name, kind_id, cause,
        count(*) as failure_count,
        count(*) filter (inferred) as inferred_count,
        min(run_at) as first_seen_at,
        max(run_at) as last_seen_at
    from failures
    group by cluster, context_id, skill_name, kind_id, cause
),

patterns as (
    select cluster, arg_min(pattern, (-failure_count, pattern)) as pattern
    from (select cluster, pattern, count(*) as failure_count from failures group by cluster, pattern)
    group by cluster
),

examples as (
    select cluster, list(reason order by rank) as examples, list(trace_id order by rank) as example_trace_ids
    from (
        select
            cluster, reason, max(trace_id) as trace_id,
            row_number() over (partition by cluster order by count(*) desc, max(run_at) desc, reason) as rank
        from failures
        where reason is not null
        group by cluster, reason
    )
    where rank <= 3
    group by cluster
),

calls as materialized (
    select f.cluster, t.tool_name, t.error, sum(t.call_count) as call_count
    from (select distinct cluster, trace_id from failures) as f
    join failure_tools as t on f.trace_id = t.trace_id
    group by f.cluster, t.tool_name, t.error
),

tools as (
    select cluster, list(tool_name order by call_count desc, tool_name)[:10] as tool_calls
    from (select cluster, tool_name, sum(call_count) as call_count from calls group by cluster, tool_name)
    group by cluster
),

errors as (
    select cluster, list(tool_name || ': ' || error order by rank) as tool_errors
    from (
        select cluster, tool_name, error, row_number() over (partition by cluster order by call_count desc, tool_name, error) as rank
        from calls
        where error is not null
    )
    where rank <= 5
    group by cluster
)

select
    context_id,
    skill_name,
    kind_id,
    pattern,
    failure_count,
    cause,
    coalesce(examples, []) as examples,
    coalesce(example_trace_ids, []) as example_trace_ids,
    coalesce(tool_calls, []) as tool_calls,
    coalesce(tool_errors, []) as tool_errors,
    first_seen_at,
    last_seen_at,
    inferred_count
from clusters
join patterns using (cluster)
left join examples using (cluster)
left join tools using (cluster)
left join errors using (cluster)
order by failure_count desc, context_id nulls first, skill_name, pattern, cause
