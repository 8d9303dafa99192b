package warehouse

import (
	"encoding/json"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

type settings struct {
	AsOf               time.Time           `json:"as_of"`
	WindowStart        time.Time           `json:"window_start"`
	HistoryStart       time.Time           `json:"history_start,omitzero"`
	PeriodUS           int64               `json:"period_us"`
	BaselineUS         int64               `json:"baseline_us"`
	LookaheadUS        int64               `json:"lookahead_us"`
	OnlyContextID      string              `json:"only_context_id,omitempty"`
	ByContext          bool                `json:"by_context"`
	MinRuns            int                 `json:"min_runs"`
	MinFailureRate     float64             `json:"min_failure_rate"`
	ImpactDays         int                 `json:"impact_days"`
	MaxDiagnosedRuns   int                 `json:"max_diagnosed_runs"`
	MaxReplays         int                 `json:"max_replays"`
	EnvironmentReasons []string            `json:"environment_reasons"`
	Aliases            map[string]string   `json:"aliases"`
	PhaseOrders        map[string][]string `json:"phase_orders"`
}

func (db *DB) settingsJSON() ([]byte, error) { return json.Marshal(db.settings(db.window, db.Days())) }

func (db *DB) settings(window finding.Window, days Days) settings {
	cfg, maxDiagnosed, maxReplays := db.options.Config, 0, 0
	if cfg.ReplaysRuns() {
		maxReplays = cfg.Replay.MaxRuns
	}
	if cfg.Diagnoses() {
		maxDiagnosed = cfg.Diagnose.MaxRuns
	}
	return settings{
		AsOf:               window.End,
		WindowStart:        window.Start,
		HistoryStart:       days.First,
		PeriodUS:           periodLength.Microseconds(),
		BaselineUS:         baseline.Microseconds(),
		LookaheadUS:        lookahead.Microseconds(),
		OnlyContextID:      db.options.ContextID,
		ByContext:          cfg.Scopes().ByContext,
		MinRuns:            cfg.Analyze.MinRuns,
		MinFailureRate:     cfg.Analyze.MinFailureRate,
		ImpactDays:         cfg.Impact.Days,
		MaxDiagnosedRuns:   maxDiagnosed,
		MaxReplays:         maxReplays,
		EnvironmentReasons: cfg.Analyze.EnvironmentReasons,
		Aliases:            db.options.Aliases,
		PhaseOrders:        cfg.Analyze.AllPhaseOrders(),
	}
}

func (db *DB) proposalsJSON() ([]byte, error) {
	all, damaged, err := proposal.NewStore(db.data).Scan()
	if err != nil {
		return nil, err
	}
	for _, d := range damaged {
		db.warn(d)
	}
	type versioned struct {
		*proposal.Proposal
		OriginalVersion string `json:"original_version,omitempty"`
		ProposedVersion string `json:"proposed_version,omitempty"`
	}
	rows := make([]versioned, len(all))
	for i, p := range all {
		if rows[i].Proposal = p; p.LiveAt != nil {
			rows[i].OriginalVersion, rows[i].ProposedVersion = declaredVersion(p.SkillPath, p.OriginalContent), declaredVersion(p.SkillPath, p.ProposedContent)
		}
	}
	return json.Marshal(rows)
}

// declaredVersion is empty for a text that declares none, or that was lost.
func declaredVersion(path, content string) string {
	skill, err := skills.Parse(path, content)
	if err != nil || content == "" {
		return ""
	}
	return skill.Version
}

func (db *DB) historyJSON() ([]byte, error) {
	if db.options.History == nil {
		return []byte("[]"), nil
	}
	texts, err := db.options.History()
	if err != nil {
		return nil, err
	}
	return json.Marshal(texts)
}
