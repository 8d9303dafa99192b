-- One row per run. Key: run_id. The results of an analysis hold those of its window.
select r.*
from all_runs as r, settings as s
where s.only_context_id is null or r.context_id = s.only_context_id
