-- One row per archive skill, in the order of their first sessions.
with sessions as (
    select skill, min(session_number) as first_session, count(*) as total_sessions
    from skill_sessions
    group by skill
),

backward as (
    select
        skill,
        count(*) as backward_transitions,
        arg_min({'entry_id': entry_id, 'from': from_phase, 'to': to_phase}, (session_number, entry_id), 20) as backward_details
    from phase_transitions
    where is_backward
    group by skill
),

skipped as (
    select skill, json_group_object(phase, session_count) as skipped_phases
    from (
        select skill, phase, count(*) as session_count
        from (select skill, unnest(skipped_phases) as phase from skill_sessions)
        group by skill, phase
    )
    group by skill
),

times as (
    select skill, json_group_object(from_phase, seconds) as time_in_phase
    from (
        select skill, from_phase, favg(seconds_in_phase) as seconds
        from phase_transitions
        where seconds_in_phase is not null
        group by skill, from_phase
    )
    group by skill
)

select
    skill,
    coalesce(phases, []) as expected_sequence,
    total_sessions,
    coalesce(backward_transitions, 0) as backward_transitions,
    coalesce(backward_details, []) as backward_details,
    coalesce(skipped_phases, '{}'::json) as skipped_phases,
    coalesce(time_in_phase, '{}'::json) as time_in_phase
from sessions
left join phase_orders using (skill)
left join backward using (skill)
left join skipped using (skill)
left join times using (skill)
order by first_session
