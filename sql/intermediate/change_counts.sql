-- One row per open change that has runs: its two sides as they were counted, and like for like. Key: id. docs/measure-impact.md has the reasons.
-- Materialized.
with thresholds as (
    select
        -- Tasks recur when those that ran on both sides hold this share of a side's conversations.
        0.25 as min_shared_task_share,
        -- The number of parts into which the time after a change is cut. A stretch is three consecutive parts.
        12 as part_count
),

conversations as materialized (
    select id, is_after, conversation, count_if(failed) as failures, count(*) as total from compared_runs group by id, is_after, conversation
),

tasks as materialized (
    select id, is_after, task, count_if(failed) as failures, count(*) as total, count(distinct conversation) as conversation_count
    from compared_runs
    where task is not null
    group by id, is_after, task
),

task_overlap as (
    select id, max(shared_share) >= any_value(min_shared_task_share) as by_task, bool_or(repeats) and not by_task as has_other_tasks
    from (
        select id, is_after, sum(conversation_count * is_shared::int) / sum(conversation_count) as shared_share, avg(conversation_count) >= 2 as repeats
        from (select *, count(*) over (partition by id, task) = 2 as is_shared from tasks)
        group by id, is_after
    ), thresholds
    group by id
),

-- On each side, the runs of a conversation have a total weight of one. So do those of a task, unless it is a stratum.
weighted as materialized (
    select
        r.* exclude (task, conversation),
        hash(r.context_key, r.model_key, case when o.by_task then r.task end) as stratum,
        1 / greatest(c.total, case when not o.by_task then t.total end) as weight
    from compared_runs as r
    join conversations as c on r.id = c.id and r.is_after = c.is_after and r.conversation = c.conversation
    left join tasks as t on r.id = t.id and r.is_after = t.is_after and r.task = t.task
    left join task_overlap as o on r.id = o.id
),

strata as materialized (
    select
        id, context_key, model_key, stratum,
        sum(weight) filter (not is_after) as before_weight,
        sum(weight * failed::int) filter (not is_after) / before_weight as before_rate,
        sum(weight) filter (is_after) as after_weight,
        sum(weight * failed::int) filter (is_after) / after_weight as after_rate,
        sum(weight * failed_by_service::int) filter (is_after) / after_weight
            - sum(weight * failed_by_service::int) filter (not is_after) / before_weight as service_shift,
        -- This is the Mantel-Haenszel weight. It is null where a side is empty.
        before_weight * after_weight / (before_weight + after_weight) as share
    from weighted
    group by id, context_key, model_key, stratum
),

-- A size is an effective sample size: the number of independent runs that would give an equally precise rate.
matched as (
    select
        id,
        sum(share * before_rate) / sum(share) as compared_before_rate,
        sum(share * after_rate) / sum(share) as compared_after_rate,
        sum(share * service_shift) / sum(share) as service_shift,
        sum(share) ** 2 / sum(share ** 2 / before_weight) as before_size,
        sum(share) ** 2 / sum(share ** 2 / after_weight) as after_size,
        least(sum(before_weight), sum(after_weight)) as smaller_weight,
        list_has_any(list(distinct model_key) filter (before_weight > 0), list(distinct model_key) filter (after_weight > 0)) as shares_a_model
    from strata
    group by id
),

-- The excess of failures over each stratum's earlier rate, in all and outside the stretch that has most of it.
parts as (
    select id, part, sum(weight * (failed::int - before_rate)) as excess, sum(weight) as weight
    from (
        select w.*, s.before_rate, part_count * (run_us - min(run_us) over side) // (max(run_us) over side - min(run_us) over side + 1) as part
        from weighted as w
        join strata as s on w.id = s.id and w.stratum = s.stratum
        cross join thresholds
        where w.is_after and s.share is not null
        window side as (partition by w.id)
    )
    group by id, part
),

stretches as (
    select
        id,
        sum(excess) / sum(weight) as excess_rate,
        (sum(excess) - max(stretch_excess)) / nullif(round(sum(weight) - arg_max(stretch_weight, (stretch_excess, part)), 6), 0) as lasting_excess_rate
    from (
        select *, round(sum(excess) over stretch, 6) as stretch_excess, sum(weight) over stretch as stretch_weight
        from parts
        window stretch as (partition by id order by part range between current row and 2 following)
    )
    group by id
),

effects as (
    select id, max(effect) filter (not is_after) as before_effect, max(effect) filter (is_after) as after_effect
    from (
        select id, is_after, design_effect(failures, total) as effect from conversations group by id, is_after
        union all
        select id, is_after, design_effect(failures, total) from tasks group by id, is_after
    )
    group by id
),

counts as (
    select
        id,
        count(*) filter (not is_after) as before_total_count,
        count(*) filter (not is_after and failed) as before_failure_count,
        count(*) filter (is_after) as after_total_count,
        count(*) filter (is_after and failed) as after_failure_count,
        count(*) filter (is_late) as late_count,
        sum(weight) filter (is_picked) / sum(weight) filter (not is_after) as picked_share,
        weighted_avg(failed::int, case when not is_after then weight end) as weighted_before_rate,
        weighted_avg(failed::int, case when is_picked then weight end) as weighted_picked_rate,
        avg(failed::int) filter (is_picked) as picked_rate
    from weighted
    group by id
)

select *
from counts
join effects using (id)
join matched using (id)
left join stretches using (id)
left join task_overlap using (id)
