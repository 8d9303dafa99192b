package stats

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// TagEffectiveness is the result of sbs_tag_effectiveness.
type TagEffectiveness struct {
	Tags       []Tag    `json:"tags"`
	NoisyTags  []string `json:"noisy_tags"`
	SignalTags []string `json:"signal_tags"`
	Verdict
}

// Tag tells how often an automatic tag occurs, and how often with trouble.
type Tag struct {
	Tag                            string  `json:"tag"`
	TagEra                         string  `json:"tag_era"`
	Frequency                      int     `json:"frequency"`
	FrequencyPct                   float64 `json:"frequency_pct"`
	CoOccursWithGateFailure        int     `json:"co_occurs_with_gate_failure"`
	CoOccursWithBackwardTransition int     `json:"co_occurs_with_backward_transition"`
	CoOccursWithErrorNotes         int     `json:"co_occurs_with_error_notes"`
	SignalScore                    float64 `json:"signal_score"`
	Classification                 string  `json:"classification"`
}

// tagAdvice has one finding for each classification that any tag has.
var tagAdvice = []struct{ classification, severity, description, recommendation string }{
	{"noise", "medium", "On over 80% of entries", "Drop these tags, or narrow the rules that set them."},
	{"signal", "low", "Often with failed gates, backward steps or errors", "Start with the entries that have these tags when looking for trouble."},
	{"legacy", "info", "In the old form, without a colon", "Give these tags a prefix, as in kind:value."},
}

// Tags is sbs_tag_effectiveness.
func Tags(ctx context.Context, db *warehouse.DB, asFindings bool) (TagEffectiveness, error) {
	tags, err := warehouse.Select[Tag](ctx, db, "select * replace (redact(tag) as tag) from tag_effectiveness order by tag_rank")
	classes := map[string][]string{"noise": {}, "signal": {}}
	for i, t := range tags {
		tags[i].FrequencyPct, tags[i].SignalScore = round(t.FrequencyPct, 3), round(t.SignalScore, 3)
		classes[t.Classification] = append(classes[t.Classification], t.Tag)
	}
	var findings []Finding
	for _, advice := range tagAdvice {
		if names := classes[advice.classification]; len(names) > 0 {
			findings = append(findings, Finding{
				Pillar: "system_engineering", Category: "tagging", Severity: advice.severity, Recommendation: advice.recommendation,
				Description: fmt.Sprintf("%s: %s, such as %s.", advice.description, english.Plural(len(names), "tag", ""), list(names[:min(len(names), 5)])),
			})
		}
	}
	summary := "No tags: the lake holds no archive entry with an automatic tag."
	if len(tags) > 0 {
		summary = fmt.Sprintf("%s: %d signal, %d noise, %d legacy.", english.Plural(len(tags), "tag", ""), len(classes["signal"]), len(classes["noise"]), len(classes["legacy"]))
	}
	return TagEffectiveness{tags, classes["noise"], classes["signal"], verdict(summary, findings, asFindings)}, err
}

func (r TagEffectiveness) table(out io.Writer) {
	line(out, "TAG", "USES", "OF ENTRIES", "SIGNAL SCORE", "CLASS")
	for _, t := range r.Tags {
		line(out, t.Tag, t.Frequency, percent(t.FrequencyPct), t.SignalScore, t.Classification)
	}
}
