-- The logarithm of the chance that, when the failures fall among the total runs by lot, a part of the runs gets k of them.
(failures, total, part, k) as
    lgamma(part + 1) - lgamma(k + 1) - lgamma(part - k + 1)
    + lgamma(total - part + 1) - lgamma(failures - k + 1) - lgamma(total - part - failures + k + 1)
    - lgamma(total + 1) + lgamma(failures + 1) + lgamma(total - failures + 1)
