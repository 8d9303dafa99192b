-- Up to 15 of a skill's own failures and 5 successes.
-- Failures are interleaved by kind, and a reason repeats only when there is room.
with numbered as (
    select
        trace_id, run_at, outcome, reason, step_label, kind_id, run_id,
        outcome = 'SUCCESS' as succeeded,
        row_number() over (partition by succeeded, reason order by run_at desc, run_id) as repetition,
        count(*) over (partition by kind_id) as kind_count
    from window_runs
    where (cause = 'skill' or outcome = 'SUCCESS') and not older_text
),

turns as (
    select *, row_number() over (partition by kind_id order by repetition, run_at desc, run_id) as turn
    from numbered
)

select
    run_id, trace_id, run_at, outcome, reason, step_label,
    row_number() over (partition by succeeded order by repetition, turn, kind_count desc, kind_id) as rank
from turns
qualify rank <= if(succeeded, 5, 15)
order by rank
