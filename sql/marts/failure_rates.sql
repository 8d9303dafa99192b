-- One row per context and skill with a run in the window. Key: context_id, skill_name.
select * exclude (pooled)
from window_rates
where not pooled
order by context_id nulls first, skill_name
