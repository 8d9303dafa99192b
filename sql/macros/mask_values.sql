-- A reason with its quoted values, addresses, paths, ids and numbers masked.
-- Redaction comes first, since a secret that is cut or partly masked is no longer recognised.
(reason) as (left(redact(reason), 400))
    .regexp_replace('\s+', ' ', 'g')
    .regexp_replace('"[^"]*"|`[^`]*`|“[^”]*”|‘[^’]*’|«[^»]*»', '<value>', 'g')
    .regexp_replace('\B''[^'']*''\B', '<value>', 'g')
    .regexp_replace('\b[a-z][a-z0-9+]*://[^ ]*[^ .,;:)]', '<url>', 'g')
    .regexp_replace('(^|[ (=])((~|\.\.?|[A-Za-z]:)?[/\\]|[\w.@-]+[/\\]([^ ]*[/\\]|[\w-]*\.))[^ ]*[^ .,;:)]', '\1<path>', 'g')
    .regexp_replace('(?i)\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(0x)?[0-9a-f]{7,}|\w*\d[a-z]+\d\w*)\b', '<id>', 'g')
    .regexp_replace('\d+([.,:/T-]\d+)*', '<n>', 'g')
    .trim()
