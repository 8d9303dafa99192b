-- The tags most worth a look: those that go with trouble, those on nearly every entry, then the most frequent.
select tag, frequency, frequency_pct, signal_score, classification, count(*) over () as row_count
from tag_effectiveness
order by list_position(['signal', 'noise', 'neutral', 'legacy'], classification), tag_rank
limit $limit
