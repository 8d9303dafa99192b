-- The upper end of the 95% Wilson interval of failures over total, or null without runs.
(failures, total) as 1 - wilson_low(total - failures, total)
