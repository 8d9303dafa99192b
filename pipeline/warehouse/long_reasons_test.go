package warehouse_test

import (
	"strings"
	"testing"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
)

func TestAVeryLongReasonLosesItsMiddleAfterItIsRedacted(t *testing.T) {
	f := newFixture(t)
	// The first cut falls inside the secret, which would then no longer be recognised.
	long := "Start " + strings.Repeat("é", 5303) + " ghp_" + strings.Repeat("aBcDeFgHiJkL", 3) + strings.Repeat(" word", 9000) + " end"
	f.signals(
		verdictAt("platform", ago(3), "web", "abort", long),
		lake.RunSignal{TraceID: "platform", Kind: lake.SignalTool, SignalAt: ago(3), StepLabel: "fetch", Reason: long},
		lake.RunSignal{TraceID: "plain", Kind: schema.SignalRun, SignalAt: ago(2), SkillName: "web", Outcome: "abort", Reason: long},
		verdictAt("at the limit", ago(1), "web", "abort", strings.Repeat("é", 8000)),
	)
	db := f.open()
	wantLines(t, db, `
		select trace_id, length(reason), left(reason, 5), right(reason, 3), contains(reason, 'ghp_')
		from (select trace_id, reason from skill_runs union all select 'tool', error from failure_tools)`,
		"platform|8000|Start|end|false", "plain|8000|Start|end|false", "tool|8000|Start|end|false", "at the limit|8000|ééééé|ééé|false")
	wantLines(t, db, "select count(*) from run_signals where length(reason) > 50000", "3")
}
