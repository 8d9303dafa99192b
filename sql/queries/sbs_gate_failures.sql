-- One row: the gate checks of all archive entries.
with findings as (
    select finding, count(*) as uses, min((check_number << 24) + place) as first_met
    from (
        select check_number, unnest(gate_findings) as finding, generate_subscripts(gate_findings, 1) as place
        from gate_checks
        where not passed
    )
    group by finding
    order by uses desc, first_met
    limit 10
)

select
    count(*) as total_gate_checks,
    count(*) filter (not passed) as total_failures,
    total_failures / nullif(total_gate_checks, 0) as failure_rate,
    coalesce(list({
        'entry_id': entry_id, 'skill': skill, 'substate': substate,
        'gate_findings': [redact(finding) for finding in gate_findings], 'continued': continued
    } order by check_number) filter (not passed), []) as failures,
    count(*) filter (not passed and continued) as override_count,
    (select coalesce(list(redact(finding) order by uses desc, first_met), []) from findings) as common_findings
from gate_checks
