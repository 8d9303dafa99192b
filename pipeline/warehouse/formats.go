package warehouse

import (
	"database/sql/driver"
	"encoding/json"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
)

// formatsJSON passes the otel settings to attribute_settings.
func (db *DB) formatsJSON() ([]byte, error) {
	otel := db.options.Config.OTel
	return json.Marshal(struct {
		SkillKeys     []string          `json:"skill_keys"`
		ContextKeys   []string          `json:"context_keys"`
		OutcomeKeys   []string          `json:"outcome_keys"`
		ReasonKeys    []string          `json:"reason_keys"`
		OutcomeValues map[string]string `json:"outcome_values"`
	}{otel.SkillAttributes, otel.ContextAttributes, otel.OutcomeAttributes, otel.ReasonAttributes, otel.AllOutcomeValues()})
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
