-- What a reason's wording, in lower case, says about who is at fault, or null. The first class that matches counts. See docs/understand-flags.md.
(wording) as case
    -- A spent account or a refused key can come as a bad request, so these go before the faults of a request.
    when regexp_matches(wording,
        'credit balance is too low|insufficient_quota|exceeded your current quota|requires more credits|insufficient credits\. '
        || '|budget has been exceeded|incorrect api key provided|invalid x-api-key|api_key_invalid'
        || '|\b(openai|anthropic|litellm)[\w.]*\.authenticationerror:')
        then 'provider'
    -- These can come inside a 429 or a gateway's own error type.
    when regexp_matches(wording,
        'context.?(length|window)|(prompt|input) is too long|request.too.large|content.?(policy|filter|management)|invalid.request.error'
        || '|badrequesterror|validationexception|invalid_argument|(error code|api error):? \(?4(00|04|13|22)\b')
        then 'request'
    -- A type counts as it is printed when raised, not where a sentence mentions it.
    when regexp_matches(wording,
        '(\b(api(timeout|connection|connectiontimeout)|ratelimit|overloaded|rate_limit_|overloaded_)error|\brate_limit_exceeded'
        || '|\b(throttling|model(notready|timeout|streamerror)|service(unavailable|quotaexceeded)|internalserver)exception'
        || '|\bresource_?exhausted|\b(openai|anthropic|litellm|api_core|genai)[\w.]*\.(internalservererror|serviceunavailable(error)?'
        || '|badgatewayerror|servererror|timeout|deadlineexceeded|toomanyrequests))(\\*["'']|[:()]| - |\. \{)'
        || '|^\s*([\w.]+\.)?(api(timeout|connection)error|ratelimiterror|overloaded_?error|rate_limit_error|throttlingexception|resource_?exhausted)\s*$'
        || '|(\berror code: (402|408|429|5\d\d) -|\bapi error:? \(?(429|5\d\d)\b|\b(500 internal|503 unavailable|504 deadline_exceeded)\. )'
        || '|"type\\*": ?\\*"api_error|the model is (currently )?overloaded\.|the server had an error while processing your request'
        || '|rate limit reached for \S+ in organization|exceeded (the )?(token|call) rate limit|temporarily rate-limited upstream'
        || '|no deployments available for selected model|resource (has been )?exhausted(\. please try| \(e\.g)'
        || '|(api\.(openai|anthropic)\.com|openai\.azure\.com|openrouter\.ai|(generativelanguage|aiplatform)\.googleapis\.com)\S*:? (429|5\d\d)\b')
        then 'provider'
    when regexp_matches(wording,
        '\b(http(/[\d.]+)?|status|status.?code|error|code|returned)\W{0,4}(502|503|529)\b|service.(temporarily )?unavailable|bad gateway'
        || '|no healthy upstream|code = unavailable|statuscode\.unavailable')
        then 'unavailable'
    when regexp_matches(wording,
        '\b(http(/[\d.]+)?|status|status.?code|error|code|returned)\W{0,4}(408|429|500|504|52[0-4])\b'
        || '|internal server error|gateway time-?out|too many requests|connection.?(refused|reset|aborted|error|timed out)'
        || '|\b(econn(refused|reset|aborted)|etimedout|enotfound|eai_again|e(host|net)unreach|und_err_\w+)\b|socket hang up|fetch failed'
        || '|no route to host|network is unreachable|name resolution|name or service not known|no such host|i/o timeout|handshake timeout'
        || '|\b(connect|read|pool)timeout|connecterror|remoteprotocolerror|server disconnected|remote end closed|upstream connect error'
        || '|upstream request timeout|\b(tool|service|server|backend|database|api|provider)( \S+)? '
        || '((is|was) (down|offline|unavailable|unreachable|not responding)|timed out|did not respond)\b')
        then 'connection'
    when regexp_matches(wording,
        'rate.?limit|throttl|quota|overloaded|(request|read) timed out|deadline.?exceeded|high demand|(at|over|out of) capacity|try again later'
        || '|temporarily unavailable|\b(model|provider|service|server) (is|was) (too )?busy|provider returned error')
        then 'vague'
end
