-- One row per archive skill that has phases, busiest first, with its phases and the steps between them.
-- Phases outside the known order follow it, by their usual place in a session.
with visits as (
    select skill, unnest(visited) as phase, generate_subscripts(visited, 1) as place from skill_sessions
    union all
    select skill, unnest(phases), null from phase_orders semi join skill_sessions using (skill)
),

stays as (
    select skill, from_phase as phase, avg(seconds_in_phase) as mean_seconds, count(seconds_in_phase) as stay_count
    from phase_transitions
    group by skill, from_phase
),

nodes as (
    select
        skill,
        list({name: phase, mean_seconds: mean_seconds, stay_count: stay_count, visit_count: visit_count}
            order by list_position(phases, phase) nulls last, usual_place, phase) as nodes
    from (select skill, phase, count(place) as visit_count, avg(place) as usual_place from visits group by skill, phase)
    left join stays using (skill, phase)
    left join phase_orders using (skill)
    group by skill
),

edges as (
    select skill, list({from_phase: from_phase, to_phase: to_phase, backward: is_backward, step_count: step_count}
        order by step_count desc, from_phase, to_phase)[:24] as edges
    from (
        select skill, from_phase, to_phase, is_backward, count(*) as step_count
        from phase_transitions
        where to_phase is not null
        group by skill, from_phase, to_phase, is_backward
    )
    group by skill
),

sessions as (
    select
        skill,
        count(*) as session_count,
        count(*) filter (completed) as completed_count,
        count(*) filter (len(skipped_phases) > 0) as skipping_count
    from skill_sessions
    group by skill
),

backward as (
    select skill, count(*) as backward_count from phase_transitions where is_backward group by skill
)

select
    skill, session_count, completed_count, skipping_count, backward_count, edges,
    nodes[:12] as nodes,
    len(nodes) as phase_count,
    skill in (select skill from phase_orders) as ordered,
    count(*) over () as row_count
from sessions
join nodes using (skill)
left join edges using (skill)
left join backward using (skill)
order by session_count desc, skill
limit $limit
