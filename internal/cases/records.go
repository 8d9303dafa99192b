package cases

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills/agent"
)

// records are the calls that the runs of one context made.
type records struct {
	byKey map[string][]record
	// parameters holds the JSON type of each argument that a tool was given. Telemetry seldom has the tools' own schemas.
	parameters map[string]map[string]string
}

// record is one call, with the keys of the calls that its run made before it.
type record struct {
	Call
	runID   string
	heldOut bool
	earlier []string
}

var jsonTypes = map[byte]string{'"': "string", '{': "object", '[': "array", 't': "boolean", 'f': "boolean", 'n': ""}

func (r *records) add(run finding.CaseRun) {
	if r.byKey == nil {
		r.byKey, r.parameters = map[string][]record{}, map[string]map[string]string{}
	}
	var earlier []string
	for _, call := range turnOf(run.Steps).Calls {
		key := call.key()
		r.byKey[key] = append(r.byKey[key], record{call, run.RunID, run.HeldOut, slices.Clip(earlier)})
		earlier = append(earlier, key)
		if r.parameters[call.Tool] == nil {
			r.parameters[call.Tool] = map[string]string{}
		}
		var arguments map[string]json.RawMessage
		_ = json.Unmarshal([]byte(call.Arguments), &arguments) // Arguments that are no object name no parameter.
		for name, value := range arguments {
			if kind, known := jsonTypes[value[0]]; !known {
				r.parameters[call.Tool][name] = "number"
			} else if kind != "" {
				r.parameters[call.Tool][name] = kind
			}
		}
	}
}

func (r *records) tools() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.parameters)), func(name string) bool { return name == "" })
}

var errUnrecorded = errors.New("no run has recorded that call")

// recordedTools answers the calls of one trial from the records.
type recordedTools struct {
	of *Case
	// specs are what the cases file says of the tools.
	specs map[string]llm.Tool
	calls []Call
}

func (t *recordedTools) Describe(name string) (llm.Tool, bool) {
	if spec, written := t.specs[name]; written {
		return spec, true
	}
	type schema struct {
		Type       string            `json:"type,omitempty"`
		Properties map[string]schema `json:"properties,omitzero"`
		Items      *schema           `json:"items,omitempty"`
	}
	parameters := schema{Type: "object", Properties: map[string]schema{}}
	for parameter, kind := range t.of.records.parameters[name] {
		property := schema{Type: kind}
		if kind == "array" {
			property.Items = &schema{} // Some servers refuse an array without it.
		}
		parameters.Properties[parameter] = property
	}
	text, _ := json.Marshal(parameters) // It holds only strings.
	return llm.Tool{Name: name, Parameters: text}, true
}

// Call answers with the record that fits best.
// A result may depend on earlier calls: a restart, for example, may succeed only after a lock.
// So a record fits better when the trial has made all the calls that came before it, the more the better. Then the case's own run goes first.
func (t *recordedTools) Call(_ context.Context, name string, arguments json.RawMessage) (agent.ToolResult, error) {
	call := Call{Tool: name, Arguments: string(arguments)}
	// The editor reads the trials of seen cases, so those must not get a tool result from a held-out run.
	found := slices.DeleteFunc(slices.Clone(t.of.records.byKey[call.key()]), func(r record) bool { return r.heldOut && !t.of.Run.HeldOut })
	if len(found) == 0 {
		return agent.ToolResult{}, errUnrecorded
	}
	made := map[string]int{}
	for _, earlier := range slices.Concat(turnOf(t.of.History).Calls, t.calls) {
		made[earlier.key()]++
	}
	fit := func(r record) []int {
		left, depth := maps.Clone(made), len(r.earlier)
		for _, key := range r.earlier {
			if left[key]--; left[key] < 0 {
				depth = -1
			}
		}
		related := slices.Index([]string{t.of.siblingID(), t.of.Run.RunID}, r.runID)
		// Any other run's record is used only for a call that these two never made.
		return []int{min(related, 0), depth, related}
	}
	best := slices.MaxFunc(found, func(a, b record) int { return slices.Compare(fit(a), fit(b)) })
	call.Result, call.IsError = best.Result, best.IsError
	t.calls = append(t.calls, call)
	return agent.ToolResult{Text: call.Result, IsError: call.IsError}, nil
}

func (c *Case) siblingID() string {
	if c.sibling == nil {
		return ""
	}
	return c.sibling.RunID
}
