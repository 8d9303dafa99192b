-- Why a span failed: by the first of some attributes, else by its status.
(own, names, status, message) as bounded_reason(coalesce(
    first_attribute(own, names),
    message,
    case when status = 'ERROR' then first_attribute(own, ['error.message', 'exception.message', 'error.type']) end
))
