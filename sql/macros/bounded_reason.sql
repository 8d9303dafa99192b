-- A reason or an error as the views hold it. One of more than 12,000 characters is redacted, and loses its middle.
-- DuckDB handles 2,048 rows at a time, so longer texts would not fit in its memory. The lake keeps them whole.
(reason) as if(strlen(reason) > 12000 and length(reason) > 12000, excerpt(reason, 12000), reason)
