-- One row per skill and phase with a gate check, most failures first, with the failures' most frequent findings.
with findings as (
    select skill, substate, list(finding order by finding_count desc, finding)[:3] as findings
    from (
        select skill, substate, finding, count(*) as finding_count
        from (select skill, substate, unnest(gate_findings) as finding from gate_checks where not passed)
        group by skill, substate, finding
    )
    group by skill, substate
),

gates as (
    select
        skill,
        substate,
        count(*) as check_count,
        count(*) filter (not passed) as failure_count,
        count(*) filter (not passed and continued) as override_count
    from gate_checks
    group by skill, substate
)

select g.*, f.findings, count(*) over () as row_count
from gates as g
left join findings as f on (g.skill, g.substate) is not distinct from (f.skill, f.substate)
order by g.failure_count desc, g.check_count desc, g.skill, g.substate
limit $limit
