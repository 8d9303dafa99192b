-- One row per span whose attributes name a skill or a context. Key: span_key.
-- Materialized.
with marked as (
    select s.*, l.names_skill, l.names_context
    from spans as s
    join attribute_lists as l on s.attribute_keys = l.attribute_keys
)

select
    coalesce(record_hash, trace_id || ':' || span_id) as span_key,
    trace_id,
    name,
    status,
    coalesce(start_at, end_at) as span_at,
    context_id as own_context_id,
    case when names_skill then first_attribute(attributes, skill_keys) end as logged_name,
    case when names_context then list_filter(
        [coalesce(first_attribute(attributes, [one]), first_attribute(resource, [one])) for one in context_keys],
        lambda id: id is not null
    )[1] end as named_context_id,
    case when names_skill then first_attribute(attributes, ['gen_ai.conversation.id', 'session.id']) end as conversation_id,
    case when names_skill then first_attribute(attributes, outcome_keys) end as logged_outcome,
    case when names_skill then coalesce(first_attribute(attributes, reason_keys), status_message,
        case when status = 'ERROR' then first_attribute(attributes, ['error.message', 'exception.message', 'error.type']) end
    ) end as reason
from marked, attribute_settings
