-- A reason or an error as the views hold it. One of more than 8,000 characters is redacted, and loses its middle.
-- DuckDB handles 2,048 rows at a time, so longer texts would not fit in its memory. The lake keeps them whole.
(reason) as if(strlen(reason) > 8000 and length(reason) > 8000, excerpt(reason, 8000), reason)
