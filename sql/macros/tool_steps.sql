-- Of rows of distinct_messages, one per tool call of a run: the model's request, the result that it was given, and the tool's own span, as far as each is recorded.
(given_distinct) as table
with requests as (
    select
        run,
        coalesce(c.place, r.place) as place,
        coalesce(c.span, r.span) as span,
        coalesce(c.message_at, r.message_at) as step_at,
        coalesce(c.trace, r.trace) as trace,
        coalesce(c.tool_name, r.tool_name) as tool_name,
        coalesce(c.call_id, r.call_id) as call_id,
        c.text_key,
        r.text_key as result_key,
        r.is_error,
        coalesce(c.is_output, false) as is_output
    from (select * from query_table(given_distinct) where kind = 'call') as c
    full join (select * from query_table(given_distinct) where kind = 'result') as r using (run, identity, nth)
),

executions as (
    select run, place, span, message_at as step_at, trace, tool_name, call_id, text_key as execution_key, is_error
    from query_table(given_distinct)
    where kind = 'execution'
),

sides as materialized (
    select *, false as is_execution, not is_output and bool_or(is_output) over (partition by run) as is_earlier
    from requests
    -- A result that names no call repeats one of the executions, where there are any.
    where coalesce(call_id, tool_name) is not null or run not in (select run from executions)
    union all by name
    select *, true as is_execution, false as is_earlier from executions
),

-- A request and a span are one call by their id. Ids are reused, so the nth of one side goes with the nth of the other.
by_id as (
    select *, call_id is not null and count(*) over (partition by run, call_id, nth_of_id) = 2 as is_paired
    from (select *, row_number() over (partition by run, is_execution, call_id order by is_earlier, place) as nth_of_id from sides)
),

-- The rest go by their tool's name, but for requests of an earlier turn, which only the history holds.
keyed as (
    select
        *,
        case when is_paired then 'id ' || call_id when is_earlier then 'earlier' else concat('name ', tool_name) end as pair,
        if(is_paired, nth_of_id, row_number() over (partition by run, is_execution, pair order by place)) as nth
    from by_id
)

select
    run,
    coalesce(min(place) filter (not is_execution), min(place)) as place,
    arg_min(span, is_execution::int) as span,
    arg_max(step_at, is_execution::int) as step_at,
    any_value(trace) as trace,
    arg_min(tool_name, is_execution::int) as tool_name,
    any_value(text_key) as text_key,
    any_value(result_key) as result_key,
    any_value(execution_key) as execution_key,
    coalesce(bool_or(is_error), false) as is_error,
    bool_or(is_output) as is_output
from keyed
group by run, pair, nth
