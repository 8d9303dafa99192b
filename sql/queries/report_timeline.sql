-- One row per slice of the window that has a run. A run at the window's very end belongs to the last slice.
select
    least((epoch_us(run_at) - $start_us) // $slice_us, $slice_count - 1) as slice,
    count(*) as run_count,
    count(*) filter (cause = 'skill') as own_count,
    count(*) filter (cause = 'environment') as environment_count
from window_runs
where run_at is not null and not older_text
group by slice
order by slice
