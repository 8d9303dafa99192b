-- One row per name of a trace, an agent, a prompt or a span in the window's traces that have no run: the 2,000 likeliest to be a skill's.
-- is_outer means that it names a trace, an agent, a prompt or a root span.
with idle as materialized (
    select span_hash(trace_id, span_id, record_hash) as span, coalesce(trace_id, record_hash) as trace_key, parent_id is null as is_root
    from spans, settings
    where coalesce(coalesce(start_at, end_at) between window_start and as_of, true)
        and trace_key not in (select coalesce(trace_id, run_id) from recorded_runs)
)

select name, count(distinct trace_key) as trace_count, bool_or(is_root or kind <> 'span') as is_outer
from span_names
join idle using (span)
-- A tool that shares a word with a skill is not that skill.
anti join (select span from signals where kind = 'tool') as tools using (span)
where strlen(name) <= 200
group by name
order by is_outer desc, trace_count desc, name
limit 2000
