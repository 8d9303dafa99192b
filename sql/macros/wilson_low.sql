-- The lower end of the 95% Wilson interval of failures over total, or null without runs.
(failures, total) as case
    when total > 0 and failures = 0 then 0::double
    when total > 0 then
        (failures + 1.96 ** 2 / 2 - 1.96 * sqrt(failures * (1 - failures / total) + 1.96 ** 2 / 4)) / (total + 1.96 ** 2)
end
