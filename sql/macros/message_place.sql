-- A number that orders messages by time, then by seq, then by span. A message without a time comes last.
-- One number sorts and aggregates several times faster than a struct of the three. It has 60 bits for the time, 27 for the span,
-- and 20 for each half of seq: the position of a log record in its batch, and that of the message in its record or span.
(message_at, seq, span) as
greatest(least(epoch_us(message_at), 1::bigint << 58), -(1::bigint << 58))::hugeint * (1::hugeint << 67)
    + (least(seq >> 32, 1048575) << 20 | least(seq & 4294967295, 1048575))::hugeint * (1::hugeint << 27)
    + (span >> 37)
