-- The largest clusters that pass the filters. An empty filter passes all.
select context_id, skill_name, pattern, failure_count, cause, examples, tool_calls, tool_errors, first_seen_at, last_seen_at,
    count(*) over () as row_count
from failure_clusters
where $context_id in ('', context_id) and $skill_name in ('', skill_name) and $cause in ('', cause)
order by failure_count desc, context_id nulls first, skill_name, pattern, cause
limit $limit
