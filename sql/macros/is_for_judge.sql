-- Whether a run is among those that the judge samples: it has steps, no verdict but a judge's, and
-- no error status, which already makes it a failure.
(outcome, outcome_source, step_count) as coalesce(step_count > 0 and (
    outcome_source is null or outcome_source in ('judge', 'inferred') or (outcome_source = 'status' and not is_failure(outcome))
), false)
