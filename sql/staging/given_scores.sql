-- One row per score of any origin and any day, since a score may come long after its run. Key: score_key.
-- Materialized.
select
    hash(coalesce(record_hash, trace_id || ':' || span_id), log_hash, seq) as score_key,
    case when coalesce(record_hash, trace_id || span_id) is not null then span_hash(trace_id, span_id, record_hash) end as span,
    -- A span that is named without its trace is looked up by its id.
    case when coalesce(record_hash, trace_id) is null then s.span_id end as span_id,
    trace_id, conversation_id, response_id, name, value, label, bounded_reason(explanation) as explanation, scored_at,
    scored_at as known_at,
    seq as position
from (select * from span_scores union all select * from distant_scores) as s
union all by name
select
    hash(file, run_id, span_id, trace_id, conversation_id, name, scored_at) as score_key,
    run_id, span_id, trace_id, conversation_id, name, value, label, bounded_reason(explanation) as explanation, expected, scored_at,
    coalesce(scored_at, loaded_at) as known_at,
    position
from file_scores
