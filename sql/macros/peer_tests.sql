-- One row per series and context of some candidates, where the series has many contexts: whether chance explains the context's count,
-- and the lowest rate that it would not. A candidate has event_count of conversation_count, beside the usual_rate of context_count contexts.
(candidates) as table
with thresholds as (
    select
        10 as min_context_count,
        -- The Benjamini-Hochberg procedure keeps the expected share of false findings below this.
        0.2 as false_discovery_rate
),

-- The binomial probability of k or more such conversations at the usual rate.
tails as materialized (
    select
        series, context_id, context_count, k / n as rate, k = round(event_count) as is_seen,
        sum(exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * ln(usual_rate) + (n - k) * ln(1 - usual_rate)))
            over (partition by series, context_id order by k desc) as p
    from (
        select *, conversation_count as n, unnest(generate_series(0, conversation_count)) as k
        from query_table(candidates), thresholds
        where context_count >= min_context_count
    )
),

cutoffs as (
    select series, coalesce(max(allowed) filter (p <= allowed), min(allowed)) as max_p
    from (
        select series, p, false_discovery_rate * row_number() over (partition by series order by p) / context_count as allowed
        from tails, thresholds
        where is_seen
    )
    group by series
)

select series, context_id, bool_or(is_seen and p > max_p) as is_chance, coalesce(min(rate) filter (p <= max_p), 1) as lowest_rate
from tails
join cutoffs using (series)
group by series, context_id
