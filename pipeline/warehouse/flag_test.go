package warehouse_test

import (
	"testing"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

func TestAFlagCountsConversationsAndTasks(t *testing.T) {
	t.Parallel()
	db := newFixture(t).simulated(`
		select *, -1 as day from (
			select 'independent' as skill_name, null as conversation_id, null as task_id, range < 2 as failed from range(5)
			union all select 'retried', if(range < 50, 'one', range::varchar), null, range < 50 from range(110)
			union all select 'one conversation', 'one', null, true from range(50)
			union all select 'two conversations', (range % 2)::varchar, null, true from range(6)
			union all select 'hard task', null, if(range < 50, 'hard', (range % 10)::varchar), range < 50 from range(110)
			union all select 'only task', null, 'only', range < 10 from range(20)
			union all select 'every task', null, (range % 25)::varchar, range < 50 from range(100))`)
	wantLines(t, db, "select skill_name, own_failure_count, own_total_count, conversation_count, flagged, unflagged_by from pooled_failure_rates",
		"independent|2|5|5|true|-", "retried|50|110|61|false|conversations", "one conversation|50|50|1|false|conversations",
		"two conversations|6|6|2|true|-", "hard task|50|110|110|false|tasks", "only task|10|20|20|true|-", "every task|50|100|100|true|-")
	// These are Wilson's intervals of 2 in 5, 1 in 1, 2 in 2 and 50 in 100.
	wantLines(t, db, `select skill_name, round(rate_low, 3), round(rate_high, 3) from pooled_failure_rates where skill_name similar to 'ind.*|.*conv.*|every.*'`,
		"independent|0.118|0.769", "one conversation|0.207|1.0", "two conversations|0.342|1.0", "every task|0.404|0.596")
}

// Tasks have rates of 10% and 70%, and each is tried 8 times. With -v, it prints the figure of docs/understand-flags.md.
func TestSimulatedIntervalsHoldTheRateOfRelatedRuns(t *testing.T) {
	t.Parallel()
	db := newFixture(t).simulated(`
		select s::varchar as skill_name, t::varchar as task_id, -1 as day, draw(s, t, i + 1) < if(draw(s, t) < 0.5, 0.1, 0.7) as failed
		from range(1000) as skills (s), range(25) as tasks (t), range(8) as tries (i)`)
	got, err := warehouse.Select[struct{ Widened, Plain float64 }](t.Context(), db, `
		select avg((0.4 between rate_low and rate_high)::int) as widened,
			avg((0.4 between wilson_low(own_failure_count, own_total_count) and wilson_high(own_failure_count, own_total_count))::int) as plain
		from pooled_failure_rates`)
	must(t, err)
	if t.Logf("intervals that hold the true rate: %+v", got[0]); got[0].Widened < 0.93 || got[0].Widened > 0.98 {
		t.Error("that is not about 95%")
	}
}

// With -v, it prints the figures of docs/understand-flags.md.
func TestSimulatedContextsAreJudgedBesideEachOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	runs := f.writeRuns(`
		select size || s as skill_name, c::varchar as context_id, -1 as day, if(c = 200, i < 14, draw(skill_name, c, i) < 0.1) as failed
		from (
			select *, unnest(range(if(c = 200 or size = 'large', 20, 5 + c % 4))) as i
			from unnest(['small', 'large']) as sizes (size), range(60) as skills (s), range(201) as contexts (c))
		union all select 'everywhere', c::varchar, -1, i < 2 from range(50) as contexts (c), range(5) as runs (i)
		union all select 'few', c::varchar, -1, i < 2 and c = 0 from range(9) as contexts (c), range(5) as runs (i)
		union all select 'many', c::varchar, -1, i < if(c = 0, 2, c % 2) from range(10) as contexts (c), range(5) as runs (i)`)
	db := f.over(runs)
	for _, size := range []string{"small", "large"} {
		got, err := warehouse.Select[struct{ Found, Others, Unjudged float64 }](t.Context(), db, `
			select count(*) filter (flagged and context_id = '200') / 60 as found, count(*) filter (flagged and context_id <> '200') / 60 as others,
				count(*) filter (own_failure_rate >= 0.3 and context_id <> '200') / 60 as unjudged
			from failure_rates where starts_with(skill_name, $1)`, size)
		must(t, err)
		if t.Logf("%s contexts: %+v", size, got[0]); got[0].Found < 1 || got[0].Others >= 1 {
			t.Errorf("%s contexts: out of bounds", size)
		}
	}
	const query = "select skill_name, flagged, unflagged_by, threshold_rate from failure_rates where context_id = '0' and skill_name in ('everywhere', 'few', 'many')"
	want := []string{"everywhere|true|-|0.3", "few|true|-|0.3", "many|false|contexts|0.8"}
	wantLines(t, db, query, want...)
	f.options.ContextID = "0"
	db = f.over(runs)
	wantLines(t, db, query, want...)
	wantLines(t, db, "select own_total_count from pooled_failure_rates where skill_name = 'many'", "5")
}
