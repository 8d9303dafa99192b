-- One row per thing that went wrong in an archive session of the window. Key: run_id, kind, detail, entry_id.
select distinct r.run_id, r.skill_name, r.run_at, f.kind, f.detail, f.entry_id
from session_faults as f
join skill_sessions as s on f.session_number = s.session_number
join window_runs as r on r.source = 'archive' and r.run_id = s.archive || ':' || s.first_entry_id
