-- Of rows of run_messages, one per message of a run, however often spans repeat it, and per execution of a tool.
-- Equal messages are told apart by their number among equals: the second "yes" of one request is the second "yes" of the next.
-- place and span are where the message was first seen.
(given_messages) as table
with parts as not materialized (
    select
        *,
        message_place(message_at, seq, span) as place,
        if(kind in ('call', 'result'), hash(coalesce(call_id, tool_name, '')), digest) as identity,
        -- A span's attributes and its log records may each hold the whole exchange.
        hash(run, span, is_logged) as request
    from query_table(given_messages)
),

said as not materialized (
    select *, hash(request, kind, identity) as in_request from parts where kind <> 'execution' and role <> 'fallback'
),

-- Few requests hold a message twice, and only those need sorting.
repeated as materialized (
    select in_request from said group by in_request having count(*) > 1
),

numbered as not materialized (
    select *, 1 as nth_in_span from said anti join repeated using (in_request)
    union all
    select *, row_number() over (partition by in_request order by place) from said semi join repeated using (in_request)
),

-- Two spans with the same prompt and the same reply record one request, as when two libraries trace it.
prompts as (
    select request, sum(digest) as prompt from said where role = 'history' group by request
),

-- A reply is new even where its prompt leaves the earlier ones out.
replies as (
    select
        * exclude (first_place, prompt),
        greatest(nth_in_span, dense_rank() over (partition by run, kind, identity order by first_place, nth_in_span)) as nth
    from (
        select *, min(place) over (partition by run, kind, identity, coalesce(prompt, span)) as first_place
        from numbered
        left join prompts using (request)
        where role = 'output'
    )
),

merged as materialized (
    select
        run, kind, identity, nth,
        min(place) as place,
        arg_min(span, place) as span,
        arg_min_null(message_at, place) as message_at,
        any_value(trace) as trace,
        arg_min(tool_name, place) as tool_name,
        arg_min(call_id, place) as call_id,
        arg_min(text_key, place) as text_key,
        bool_or(is_error) as is_error,
        bool_or(role = 'output') as is_output
    from (select * from replies union all by name select *, nth_in_span as nth from numbered where role = 'history')
    group by run, kind, identity, nth
),

fallbacks as (
    select * from parts
    anti join merged using (run, kind)
    where role = 'fallback'
    qualify row_number() over (partition by run, kind order by if(kind = 'user', 1, -1) * epoch_us(message_at), place) = 1
)

select * from merged
union all by name
select run, kind, place, span, message_at, trace, text_key, tool_name is not null as is_tool_result from fallbacks
union all by name
select run, kind, place, span, message_at, trace, tool_name, call_id, text_key, is_error from parts where kind = 'execution'
