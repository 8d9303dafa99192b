-- One row per run signal, with its skill's registered name and its outcome in upper case. Key: signal_id.
-- A span without a trace id is a trace of its own.
select
    concat(coalesce(s.record_hash, s.trace_id || ':' || s.span_id), ':', s.seq) as signal_id,
    coalesce(s.trace_id, s.record_hash) as trace_key,
    s.trace_id,
    s.seq,
    s.kind,
    s.signal_at,
    s.end_at,
    s.context_id,
    s.conversation_id,
    s.skill_name as logged_name,
    coalesce(a.skill_name, s.skill_name) as skill_name,
    case when upper(trim(s.outcome)) in ('SUCCESS', 'RETRY', 'REPLAN', 'ABORT') then upper(trim(s.outcome)) else 'UNKNOWN' end as outcome,
    s.outcome as logged_outcome,
    bounded_reason(s.reason) as reason,
    s.step_label,
    span_hash(s.trace_id, s.span_id, s.record_hash) as span,
    s.record_id,
    s.model,
    s.skill_version
from run_signals as s
left join skill_aliases as a on s.skill_name = a.alias
