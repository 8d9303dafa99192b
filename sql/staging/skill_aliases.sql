-- One row per name under which a known skill may be logged. Key: alias.
-- Materialized.
select
    pair.key as alias,
    pair.value as skill_name
from (select unnest(map_entries((document -> 'aliases')::map(varchar, varchar))) as pair from settings_json)
