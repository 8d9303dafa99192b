-- One row: the interruptions of all archive sessions.
select
    (select count(*) from skill_sessions) as total_sessions_analyzed,
    count(distinct session_number) as sessions_with_interruptions,
    coalesce(list({
        'entry_id': entry_id, 'skill': skill, 'event_type': event_type, 'from_phase': from_phase, 'to_phase': to_phase,
        'context': left(redact(context), 200)
    } order by session_number, event_number), []) as events
from interruptions
