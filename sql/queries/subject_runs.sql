-- The runs of one skill in one scope, to stand in for window_runs. Pooled runs lose their context.
select * replace (case when not $pooled then context_id end as context_id)
from main.window_runs
where skill_name = $skill_name
    and ($pooled or coalesce(context_id, '') = $context_id)
    and coalesce(epoch_us(run_at) >= $since_us, true)
