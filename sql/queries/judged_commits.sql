-- The commits without a proposal that improved or regressed a skill.
-- One whose measurement ended before the window is left out.
select v.*
from skill_versions as v, analysis_settings as s
where v.proposal_id is null and v.verdict in ('improved', 'regressed') and v.measured_until_at >= s.window_start
order by v.verdict desc, v.skill_name, v.text_number
