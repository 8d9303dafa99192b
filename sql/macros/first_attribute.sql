-- The text of the first of some attributes that a JSON object has, and that is not empty. Their names may hold dots.
(object, names) as list_filter(
    [json_extract_string(object, '/' || replace(replace(wanted, '~', '~0'), '/', '~1')) for wanted in names],
    lambda found: found <> ''
)[1]
