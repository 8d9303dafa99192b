-- One row per distinct reason of a failure, with its kind and its pattern. Key: reason, which is empty where none was given.
-- Reasons are of one kind when, with their values masked, they share most of their words.
-- A pattern holds only words of its own reason, so no text passes from one context to another.
-- Older failures may join the kinds of newer ones but never change them, so a kind is the same however far back a session reads.
-- Materialized.
with thresholds as (
    select
        0.6 as min_shared_word_share,
        2 / 3 as fixed_word_share
),

-- A failure's age is the newest period that compares its own runs with it. What no period up to the window's end sees comes last.
aged as (
    select
        coalesce(reason, '') as reason,
        source,
        case
            when epoch_us(run_at) > as_of_us + lookahead_us then 'infinity'::double
            else period_at(epoch_us(run_at) + baseline_us, window_start_us, period_us)
        end as age
    from source_runs, period_settings
    where is_failure(outcome)
),

reason_counts as materialized (
    select reason, age, count(*) as failure_count, bool_and(source = 'archive') as own_wording
    from aged
    group by reason, age
),

reasons as materialized (
    select reason, mask_values(reason) as template
    from (select distinct reason from reason_counts)
),

-- A template is counted at its lowest age only.
template_counts as (
    select
        template,
        age,
        sum(failure_count) as failure_count,
        -- skillmend writes the reasons of archive sessions itself, so every word of those matters.
        bool_and(own_wording) as own_wording
    from reason_counts
    join reasons using (reason)
    group by template, age
    qualify age = min(age) over (partition by template)
),

templates as materialized (
    select
        *,
        row_number() over (order by age, failure_count desc, template) as rank,
        [trim(word, '.,:;!?()[]') for word in string_split(replace(lower(template), '<id>', '<n>'), ' ')] as words
    from template_counts
),

-- A template is compared only with the first in rank that has each of its word pairs, which keeps the work linear.
candidates as (
    select distinct rank, min(rank) over (partition by pair) as leader
    from (
        select rank, unnest(list_transform(words, lambda word, i: hash(word, case when i > 1 then words[i - 1] end))) as pair
        from templates
        where not own_wording
    )
),

parents as materialized (
    select c.rank, min(c.leader) as leader
    from candidates as c
    join templates as own on c.rank = own.rank
    join templates as other on c.leader = other.rank
    cross join thresholds
    where c.leader < c.rank
        and len(list_intersect(own.words, other.words)) >= min_shared_word_share * list_unique(own.words || other.words)
    group by c.rank
),

members as materialized (
    select t.template, t.age, t.failure_count, t.words, coalesce(third.leader, second.leader, first.leader, t.rank) as leader
    from templates as t
    left join parents as first on t.rank = first.rank
    left join parents as second on first.leader = second.rank
    left join parents as third on second.leader = third.rank
),

-- A pattern keeps the words that most of its kind's newest failures have.
fixed_words as (
    select leader, list(word) as words
    from (
        select leader, word
        from (
            select leader, failure_count, unnest(list_distinct(words)) as word, sum(failure_count) over (partition by leader) as kind_count
            from (select * from members qualify age = min(age) over (partition by leader))
        ), thresholds
        group by leader, word
        having sum(failure_count) / max(kind_count) > any_value(fixed_word_share)
    )
    group by leader
),

patterns as (
    select
        m.template,
        left(md5(leading_template.template), 12) as kind_id,
        list_transform(string_split(m.template, ' '), lambda word, i: if(list_contains(f.words, m.words[i]), word, '<*>'))
            .array_to_string(' ')
            .regexp_replace('<\*>( <\*>)+', '<*>', 'g') as pattern
    from members as m
    join templates as leading_template on m.leader = leading_template.rank
    left join fixed_words as f on m.leader = f.leader
)

select r.reason, p.kind_id, coalesce(nullif(p.pattern, ''), '(no reason given)') as pattern
from reasons as r
join patterns as p on r.template = p.template
