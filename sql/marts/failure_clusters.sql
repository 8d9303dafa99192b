-- One row per context, skill, kind of reason and cause, in the window. Key: context_id, skill_name, kind_id, cause.
-- Examples and tool errors are not shortened here, so that each reader can redact them before it cuts them.
-- Materialized.
with thresholds as (
    select
        10 as max_tools,
        5 as max_errors,
        10000 as max_pairs_per_trace
),

failures as materialized (
    select
        hash(context_id, skill_name, kind_id, cause) as cluster,
        context_id, skill_name, kind_id, cause, pattern, trace_id, run_at, inferred,
        -- Reasons may be long, so they are ranked by these two, and only the examples are read whole.
        left(reason, 200) as reason_start, hash(reason) as reason_hash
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

ranked_reasons as materialized (
    select
        cluster, reason_hash, max(trace_id) as trace_id,
        row_number() over (partition by cluster order by count(*) desc, max(run_at) desc, reason_start, reason_hash) as rank
    from failures
    where reason_start is not null
    group by cluster, reason_start, reason_hash
    qualify rank <= 3
),

examples as (
    select cluster, list(reason order by rank) as examples, list(trace_id order by rank) as example_trace_ids
    from ranked_reasons
    join (select distinct reason from window_runs where hash(reason) in (select reason_hash from ranked_reasons)) on reason_hash = hash(reason)
    group by cluster
),

cluster_traces as materialized (
    select distinct cluster, trace_id from failures
),

-- Each cluster is paired with each tool and error of its traces, which is quadratic where one trace has many of both.
-- Such a trace gives only its most frequent ones.
trace_limits as materialized (
    select trace_id, greatest(max_tools, max_pairs_per_trace // count(*)) as max_rows
    from cluster_traces, thresholds
    group by trace_id, max_tools, max_pairs_per_trace
),

called as (
    select trace_id, tool_name, call_count
    from (select trace_id, tool_name, sum(call_count) as call_count from failure_tools group by trace_id, tool_name)
    join trace_limits using (trace_id)
    qualify row_number() over (partition by trace_id order by call_count desc, tool_name) <= max_rows
),

failed as (
    select trace_id, tool_name, error, call_count
    from failure_tools
    join trace_limits using (trace_id)
    where error is not null
    qualify row_number() over (partition by trace_id order by call_count desc, tool_name, error) <= max_rows
),

tools as (
    select cluster, list(tool_name order by rank) as tool_calls
    from (
        select cluster, tool_name, row_number() over (partition by cluster order by sum(call_count) desc, tool_name) as rank
        from cluster_traces
        join called using (trace_id)
        group by cluster, tool_name
    ), thresholds
    where rank <= max_tools
    group by cluster
),

errors as (
    select cluster, list(tool_name || ': ' || error order by rank) as tool_errors
    from (
        select cluster, tool_name, error, row_number() over (partition by cluster order by sum(call_count) desc, tool_name, error) as rank
        from cluster_traces
        join failed using (trace_id)
        group by cluster, tool_name, error
    ), thresholds
    where rank <= max_errors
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
