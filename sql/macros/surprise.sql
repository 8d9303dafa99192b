-- The Poisson log-likelihood ratio of a count above its expectation. Chance reaches a value of s about once in e^s.
(seen, expected) as case when seen > expected then seen * ln(seen / expected) - (seen - expected) else 0 end
