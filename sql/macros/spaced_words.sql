-- A text's words in lower case, each between spaces, so that contains() matches whole words only.
(text) as ' ' || trim(regexp_replace(lower(text), '[^\pL\pN_-]+', ' ', 'g')) || ' '
