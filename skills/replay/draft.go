package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

// The limits of one draft.
const (
	maxDraftText    = 4000
	maxDraftResults = 30
)

const draftHeading = "# Drafts from failed runs. Read each, fill in expect, and remove its line \"draft: true\".\n"

// FailedRun is what the lake holds of one failure. Its text is raw telemetry.
type FailedRun struct {
	TraceID string `json:"trace_id"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Calls   []struct {
		Tool   string `json:"tool"`
		Output string `json:"output"`
		Failed bool   `json:"failed"`
	} `json:"calls"`
	// Steps, where there are any, stand in for Message and Calls.
	Steps []finding.Step `json:"steps"`
}

// steps returns Steps, or else Message and Calls in their form.
func (r FailedRun) steps() []finding.Step {
	if len(r.Steps) > 0 {
		return r.Steps
	}
	steps := []finding.Step{{Kind: finding.UserStep, Content: r.Message}}
	for _, call := range r.Calls {
		steps = append(steps, finding.Step{Kind: finding.ToolStep, ToolName: call.Tool, Result: call.Output, IsError: call.Failed})
	}
	return steps
}

// Draft returns a YAML document with a redacted draft for up to limit runs, and their number.
// It passes over runs whose trace or message f has already.
func (f *File) Draft(s *skills.Skill, runs []FailedRun, limit int) (string, int, error) {
	var doc document
	known := slices.Clone(f.cases)
	for _, run := range runs {
		draft := draftOf(s, run)
		same := func(c testCase) bool {
			return c.Name == draft.Name || c.TraceID == draft.TraceID || draft.Message != "" && c.Message == draft.Message && slices.Equal(c.Then, draft.Then)
		}
		if len(doc.Cases) < limit && !slices.ContainsFunc(known, same) {
			doc.Cases, known = append(doc.Cases, &draft), append(known, draft)
		}
	}
	if len(doc.Cases) == 0 {
		return "", 0, nil
	}
	text := bytes.NewBufferString(draftHeading)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(doc), encoder.Close())
	return text.String(), len(doc.Cases), err
}

func clean(text string) string {
	return inert.Text(redact.Cut(strings.TrimSpace(text), maxDraftText))
}

func draftOf(s *skills.Skill, run FailedRun) testCase {
	id := inert.Line(clean(run.TraceID))
	draft := testCase{Name: "trace " + id, Draft: true, TraceID: id, Note: inert.Line("Failed: " + clean(run.Reason))}
	for _, step := range run.steps() {
		switch {
		case step.Kind == finding.UserStep && draft.Message == "":
			draft.Message = clean(step.Content)
		case step.Kind == finding.UserStep && len(draft.Then) < maxDraftResults:
			draft.Then = append(draft.Then, clean(step.Content))
		// Where the skill lists its tools, replay refuses any other before it would look for a result.
		case step.Kind == finding.ToolStep && step.ToolName != "" && (len(s.Tools) == 0 || slices.Contains(s.Tools, step.ToolName)) && len(draft.Results) < maxDraftResults:
			draft.Results = append(draft.Results, recordingOf(step))
		}
	}
	return draft
}

func recordingOf(call finding.Step) recording {
	result := recording{Tool: inert.Line(clean(call.ToolName))}
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(clean(call.Arguments)), &arguments) == nil && len(arguments) > 0 {
		result.When = map[string]jsonValue{}
		for name, value := range arguments {
			result.When[name] = jsonValue(value)
		}
	}
	if output := clean(call.Result); !call.IsError {
		encoded, _ := json.Marshal(output) // Any string has a JSON form.
		result.Result = jsonValue(encoded)
	} else if result.Error = output; output == "" {
		result.Error = "failed"
	}
	return result
}

// Append adds a document to a cases file, in one step, and leaves what is there as it is.
func Append(path, doc string) error {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(content) > 0 {
		doc = strings.ReplaceAll("\n---\n"+doc, "\n", yamltext.Newline(string(content)))
	}
	content = append(content, doc...)
	if bytes.IndexByte(content, 0) >= 0 {
		return fmt.Errorf("%s is not UTF-8; save it so before drafts are added", path)
	}
	if _, err := parse(path, content); err != nil {
		return fmt.Errorf("the drafts were not added, since the file would not load: %w", err)
	}
	return renameio.WriteFile(path, content, 0o644)
}
