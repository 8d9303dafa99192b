package config

import (
	"maps"
	"slices"
	"strings"
)

// OTel names the span attributes from which runs are made. They are read at analysis, so a change also applies to
// spans that are already in the lake. In each list, the first attribute that a span has is the one that counts.
type OTel struct {
	// SkillAttributes make a span a run of the skill that they name.
	SkillAttributes Strings `yaml:"skill_attributes"`
	// SkillNames say which name of a trace, an agent, a prompt or a span is which skill. In a name, * stands for any text.
	SkillNames map[string]string `yaml:"skill_names"`
	// ContextAttributes, on any span of a trace or on its resource, name the trace's context. They go before context_id.
	ContextAttributes Strings `yaml:"context_attributes"`
	// OutcomeAttributes hold a run's outcome. Without one, status ERROR is ABORT and any other status SUCCESS.
	OutcomeAttributes Strings `yaml:"outcome_attributes"`
	// OutcomeValues say which outcome a value of those attributes stands for, beside the usual words such as "failed".
	OutcomeValues map[string]string `yaml:"outcome_values"`
	// ReasonAttributes hold why a run failed. They go before the status message and the exception.
	ReasonAttributes Strings `yaml:"reason_attributes"`
	// TaskAttributes name what a run was asked to do. Runs of one task are compared with each other.
	TaskAttributes Strings `yaml:"task_attributes"`
	// ExpectedAttributes hold the answer that a run should have given.
	ExpectedAttributes Strings `yaml:"expected_attributes"`
	// VersionAttributes hold the version of the skill that ran.
	VersionAttributes Strings `yaml:"version_attributes"`
}

func defaultOTel() OTel {
	return OTel{SkillAttributes: Strings{"gen_ai.skill.name"}}
}

// outcomeWords are the values that need no setting. True and false are not among them: error=true and ok=true differ.
var outcomeWords = map[string][]string{
	"SUCCESS": {"success", "succeeded", "successful", "ok", "pass", "passed", "completed"},
	"RETRY":   {"retry", "retried"},
	"REPLAN":  {"replan"},
	"ABORT":   {"abort", "aborted", "error", "fail", "failed", "failure", "timeout"},
	"UNKNOWN": {"unknown"},
}

// AllOutcomeValues maps the usual words, under those of the setting, from lower case to their outcome in upper case.
func (o OTel) AllOutcomeValues() map[string]string {
	values := map[string]string{}
	for outcome, words := range outcomeWords {
		for _, word := range words {
			values[word] = outcome
		}
	}
	for _, value := range slices.Sorted(maps.Keys(o.OutcomeValues)) {
		values[strings.ToLower(strings.TrimSpace(value))] = strings.ToUpper(o.OutcomeValues[value])
	}
	return values
}

func (o OTel) validate(f *violations) {
	all := slices.Concat(o.SkillAttributes, o.ContextAttributes, o.OutcomeAttributes, o.ReasonAttributes,
		o.TaskAttributes, o.ExpectedAttributes, o.VersionAttributes)
	f.require(!slices.Contains(all, ""), "otel", "must not name an empty attribute")
	for _, name := range slices.Sorted(maps.Keys(o.SkillNames)) {
		f.require(name != "" && strings.TrimSpace(o.SkillNames[name]) != "", "otel.skill_names."+name, "must pair a name with a skill")
	}
	for _, value := range slices.Sorted(maps.Keys(o.OutcomeValues)) {
		_, known := outcomeWords[strings.ToUpper(o.OutcomeValues[value])]
		f.require(known, "otel.outcome_values."+value, "must be success, retry, replan, abort or unknown")
	}
}
