-- The runs of one skill in all contexts, with their context_id cleared, to stand in for window_runs.
select * replace (null::varchar as context_id)
from main.window_runs
where skill_name = $skill_name and coalesce(epoch_us(run_at) >= $since_us, true)
