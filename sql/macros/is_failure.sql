-- Whether an outcome counts against a skill or its environment.
(outcome) as outcome in ('REPLAN', 'ABORT')
