-- The spans that DuckDB needs: those that name a skill, and in their traces the first of each shape that names a context.
select * from skill_spans
union
select * except (nth)
from (
    select
        *,
        row_number() over (partition by trace_id, attribute_keys order by coalesce(start_at, end_at) nulls last, span_id) as nth
    from spans
    semi join run_traces using (trace_id)
    where exists(:context_keys, wanted -> contains(attribute_keys, ',' || wanted || ','))
)
where nth = 1
