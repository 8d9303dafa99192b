-- One row per verdict that spans give without debug events. Key: signal_id.
with reviews as (
    select signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id, skill_name, outcome, reason, step_label
    from signals
    -- A step's tool is a skill only where the trace executed it as one.
    semi join (select trace_key, skill_name from signals where kind = 'execution') as executions using (trace_key, skill_name)
    where kind = 'step_review'
),

-- A check judges the execution that ended last since the check before it, which is the row before it in this order.
checks as (
    select
        signal_id, trace_key, trace_id, kind, signal_at, context_id, conversation_id,
        lag(case when kind = 'execution' then skill_name end) over (
            partition by trace_key
            order by case when kind = 'execution' then coalesce(end_at, signal_at) else signal_at end, kind, signal_id
        ) as skill_name,
        outcome, reason, step_label
    from signals
    where kind in ('execution', 'replan_check')
        and trace_key in (select trace_key from signals where kind = 'replan_check' and outcome = 'REPLAN')
)

select * from reviews
union all
select * from checks where kind = 'replan_check' and outcome = 'REPLAN' and skill_name is not null
