-- How many levels of spans are followed from a run's own.
-- It bounds the work on a trace whose spans form a cycle or one long chain.
() as 100
