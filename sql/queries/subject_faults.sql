-- The 20 most frequent ways in which the archive sessions among window_runs went wrong.
select kind, detail, count(*) as count, list_sort(list(distinct entry_id))[:5] as entry_ids
from phase_faults
semi join window_runs using (run_id)
group by kind, detail
order by count desc, kind = 'correction', kind, detail
limit 20
