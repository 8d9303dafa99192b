-- One row per span that has a skill attribute. DuckDB reads their JSON and makes runs of them.
select *
from spans
where exists(:skill_keys, wanted -> contains(attribute_keys, ',' || wanted || ','))
