package stats

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const noSessions = "No skill sessions: the lake holds no archive entry that names a skill."

// SkillStats is the result of sbs_skill_stats.
type SkillStats struct {
	Skills        map[string]Skill `json:"skills"`
	TotalSessions int              `json:"total_sessions"`
	Verdict
}

// Skill sums up the sessions of one skill.
type Skill struct {
	Skill                  string   `json:"skill"`
	InvocationCount        int      `json:"invocation_count"`
	CompletionCount        int      `json:"completion_count"`
	CompletionRate         float64  `json:"completion_rate"`
	AvgDurationSeconds     float64  `json:"avg_duration_seconds"`
	AvgEntriesPerSession   float64  `json:"avg_entries_per_session"`
	CommonFailureSubstates []string `json:"common_failure_substates"`
	CommonFailureTags      []string `json:"common_failure_tags"`
}

// Skills is sbs_skill_stats.
func Skills(ctx context.Context, db *warehouse.DB, asFindings bool) (SkillStats, error) {
	skills, err := selectFile[Skill](ctx, db, "sbs_skill_stats")
	result := SkillStats{Skills: map[string]Skill{}}
	var findings []Finding
	completed := 0
	for _, s := range skills {
		if s.InvocationCount >= 2 && s.CompletionRate < 0.5 {
			findings = append(findings, Finding{
				Pillar: "claude_execution", Category: "skill_lifecycle", Severity: "medium",
				Description:    fmt.Sprintf("Only %d of the %d sessions of %s were completed.", s.CompletionCount, s.InvocationCount, s.Skill),
				Recommendation: "Read its instructions for the phases in which sessions end, and check that it records its own end.",
			})
		}
		s.CompletionRate = round(s.CompletionRate, 3)
		s.AvgDurationSeconds, s.AvgEntriesPerSession = round(s.AvgDurationSeconds, 1), round(s.AvgEntriesPerSession, 1)
		for i, tag := range s.CommonFailureTags {
			s.CommonFailureTags[i] = redact.Text(tag)
		}
		result.Skills[s.Skill] = s
		result.TotalSessions += s.InvocationCount
		completed += s.CompletionCount
	}
	summary := noSessions
	if len(skills) > 0 {
		summary = fmt.Sprintf("%s of %s, %d completed.", english.Plural(result.TotalSessions, "session", ""), english.Plural(len(skills), "skill", ""), completed)
	}
	result.Verdict = verdict(summary, findings, asFindings)
	return result, err
}

func (r SkillStats) table(out io.Writer) {
	line(out, "SKILL", "SESSIONS", "COMPLETED", "MEAN SECONDS", "MEAN ENTRIES", "INCOMPLETE ONES END IN")
	for _, name := range slices.Sorted(maps.Keys(r.Skills)) {
		s := r.Skills[name]
		line(out, name, s.InvocationCount, percent(s.CompletionRate), s.AvgDurationSeconds, s.AvgEntriesPerSession, list(s.CommonFailureSubstates))
	}
}
