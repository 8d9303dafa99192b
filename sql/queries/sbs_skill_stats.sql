-- One row per archive skill, in the order of their first sessions.
with incomplete as materialized (
    select session_number, skill, visited[-1] as substate, tags || auto_tags as tags
    from skill_sessions as s
    join (select archive, entry_id, tags, auto_tags from archive_entries) as e on s.archive = e.archive and s.last_entry_id = e.entry_id
    where not completed
),

substates as (
    select skill, list(substate order by uses desc, first_met)[:3] as common_failure_substates
    from (
        select skill, substate, count(*) as uses, min(session_number) as first_met
        from incomplete
        where substate is not null
        group by skill, substate
    )
    group by skill
),

tags as (
    select skill, list(tag order by uses desc, first_met)[:5] as common_failure_tags
    from (
        select skill, tag, count(*) as uses, min((session_number << 24) + place) as first_met
        from (select skill, session_number, unnest(tags) as tag, generate_subscripts(tags, 1) as place from incomplete)
        group by skill, tag
    )
    group by skill
),

counts as (
    select
        skill,
        min(session_number) as first_session,
        count(*) as invocation_count,
        count(*) filter (completed) as completion_count,
        completion_count / invocation_count as completion_rate,
        coalesce(favg(duration_seconds), 0) as avg_duration_seconds,
        avg(entry_count) as avg_entries_per_session
    from skill_sessions
    group by skill
)

select
    counts.* exclude (first_session),
    coalesce(common_failure_substates, []) as common_failure_substates,
    coalesce(common_failure_tags, []) as common_failure_tags
from counts
left join substates using (skill)
left join tags using (skill)
order by first_session
