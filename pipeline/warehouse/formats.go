package warehouse

import (
	"database/sql/driver"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
)

// scoreRule is a row of score_rules.
type scoreRule struct {
	Name string   `json:"name"`
	Min  *float64 `json:"min"`
	Max  *float64 `json:"max"`
	Pass []string `json:"pass"`
}

// formatsJSON passes the settings under otel to attribute_settings, those under outcomes to score_rules,
// and evidence.transcripts and transcripts_of to transcript_settings.
func (db *DB) formatsJSON() ([]byte, error) {
	otel, rules := db.options.Config.OTel, []scoreRule{}
	for _, name := range slices.Sorted(maps.Keys(db.options.Config.Outcomes)) {
		rule := db.options.Config.Outcomes[name]
		rules = append(rules, scoreRule{name, rule.Min, rule.Max, rule.Pass})
	}
	return json.Marshal(struct {
		SkillKeys     []string          `json:"skill_keys"`
		ContextKeys   []string          `json:"context_keys"`
		OutcomeKeys   []string          `json:"outcome_keys"`
		ReasonKeys    []string          `json:"reason_keys"`
		TaskKeys      []string          `json:"task_keys"`
		ExpectedKeys  []string          `json:"expected_keys"`
		VersionKeys   []string          `json:"version_keys"`
		SkillNames    map[string]string `json:"skill_names"`
		OutcomeValues map[string]string `json:"outcome_values"`
		ScoreRules    []scoreRule       `json:"score_rules"`
		ShowsTexts    bool              `json:"shows_transcript_texts"`
		Projects      []string          `json:"transcript_projects"`
	}{
		otel.SkillAttributes, otel.ContextAttributes, otel.OutcomeAttributes, otel.ReasonAttributes,
		otel.TaskAttributes, otel.ExpectedAttributes, otel.VersionAttributes, otel.SkillNames, otel.AllOutcomeValues(), rules,
		db.options.Config.Evidence.Transcripts, db.options.Config.TranscriptProjects(),
	})
}

// currentText is is_current_text(skill_name, text_print, argument_words) in SQL: whether the text that ran is the one
// in the skill's file. It is null for a skill without a file.
type currentText map[string]func() template

func newCurrentText(instructions map[string]string) currentText {
	templates := currentText{}
	for name, text := range instructions {
		templates[name] = sync.OnceValue(func() template { return newTemplate(text) })
	}
	return templates
}

func (currentText) Config() duckdb.ScalarFuncConfig {
	// These fail for nested types only.
	text, _ := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	count, _ := duckdb.NewTypeInfo(duckdb.TYPE_INTEGER)
	truth, _ := duckdb.NewTypeInfo(duckdb.TYPE_BOOLEAN)
	return duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{text, text, count}, ResultTypeInfo: truth}
}

func (c currentText) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(values []driver.Value) (any, error) {
		load, known := c[values[0].(string)]
		if !known {
			return nil, nil
		}
		return load().fits(values[1].(string), int(values[2].(int32))), nil
	}}
}
