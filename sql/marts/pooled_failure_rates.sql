-- One row per skill with a run in the window, over all contexts. Key: skill_name.
select * exclude (pooled, context_id)
from window_rates
where pooled
order by skill_name
