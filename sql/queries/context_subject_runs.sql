-- The runs of one skill in one context, to stand in for window_runs.
select * exclude (subject_key)
from scoped_runs
where subject_key = hash($context_id::varchar, $skill_name::varchar)
    and skill_name = $skill_name
    and coalesce(context_id, '') = $context_id
    and coalesce(epoch_us(run_at) >= $since_us, true)
