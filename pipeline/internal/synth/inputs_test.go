package synth

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// These tests read the output with types of their own, so that a wrong field name in a generator shows.

var start = end.AddDate(0, 0, -7)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// generateSeeded returns the output for one seed. It requires that the seed gives the same again, and that another seed does not.
func generateSeeded(t *testing.T, write func(seed uint64, out io.Writer) (Totals, error)) (string, Totals) {
	t.Helper()
	generate := func(seed uint64) (string, Totals) {
		var out bytes.Buffer
		totals, err := write(seed, &out)
		if err != nil {
			t.Fatal(err)
		}
		return out.String(), totals
	}
	text, totals := generate(1)
	if again, _ := generate(1); again != text {
		t.Error("one seed gave two outputs")
	}
	if other, _ := generate(2); other == text {
		t.Error("two seeds gave one output")
	}
	return text, totals
}

type parsedAttributes []struct {
	Key   string
	Value struct{ StringValue string }
}

func (attrs parsedAttributes) get(key string) string {
	for _, attr := range attrs {
		if attr.Key == key {
			return attr.Value.StringValue
		}
	}
	return ""
}

func TestGenAITracesHoldTheirTotals(t *testing.T) {
	type request struct {
		ResourceSpans []struct {
			ScopeSpans []struct {
				Spans []struct {
					Attributes parsedAttributes
					Events     []struct{ Attributes parsedAttributes }
					Status     struct{ Code int }
				}
			}
		}
	}
	type message struct {
		Parts []struct{ Type, Content string }
	}
	text, totals := generateSeeded(t, func(seed uint64, out io.Writer) (Totals, error) {
		return GenAI{Seed: seed, Start: start, End: end, Size: 1e6, Skills: StandardSkills()}.Write(out)
	})
	found, said := Totals{Bytes: int64(len(text))}, map[string]bool{}
	for line := range strings.Lines(text) {
		var conversation []message
		for _, s := range decode[request](t, line).ResourceSpans[0].ScopeSpans[0].Spans {
			found.Records++
			switch {
			case s.Attributes.get("gen_ai.skill.name") != "":
				found.Runs++
				if s.Events[0].Attributes.get("gen_ai.evaluation.score.label") == "fail" {
					found.Failures++
				}
			case s.Attributes.get("gen_ai.operation.name") == "chat":
				conversation = slices.Concat(decode[[]message](t, s.Attributes.get("gen_ai.input.messages")),
					decode[[]message](t, s.Attributes.get("gen_ai.output.messages")))
			case s.Status.Code == 2:
				found.ToolErrors++
			}
		}
		// The last request to the model holds the whole conversation.
		for _, m := range conversation {
			switch part := m.Parts[0]; part.Type {
			case "tool_call":
				found.Steps++
			case "text":
				found.Steps++
				if said[part.Content] {
					t.Errorf("said twice: %s", part.Content)
				}
				said[part.Content] = true
			}
		}
	}
	if found != totals || found.Failures == 0 || found.ToolErrors == 0 {
		t.Errorf("found %+v, but the totals are %+v; both need failures and tool errors", found, totals)
	}
}

func TestTranscriptsHoldTheirTotals(t *testing.T) {
	type entry struct {
		Type    string
		IsMeta  bool
		Message struct {
			Content []struct {
				Type, Text, Name string
				IsError          bool `json:"is_error"`
			}
		}
	}
	const files = 3
	text, totals := generateSeeded(t, func(seed uint64, out io.Writer) (Totals, error) {
		dir := t.TempDir()
		skills := []Skill{{Name: "deploy", FailureRate: 0.5}}
		totals, err := Transcripts{Seed: seed, Start: start, End: end, Size: 3e6, Files: files, Skills: skills}.Write(dir)
		paths, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
		if len(paths) != files {
			t.Errorf("%d files, want %d", len(paths), files)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return totals, err
			}
			if _, err := out.Write(content); err != nil {
				return totals, err
			}
		}
		return totals, err
	})
	found, inRun, runBytes, promptBytes := Totals{Bytes: int64(len(text))}, false, 0, 0
	for line := range strings.Lines(text) {
		e := decode[entry](t, line)
		found.Records++
		switch block := e.Message.Content[0]; {
		case e.Type == "user" && block.Type == "text" && !e.IsMeta:
			if inRun && strings.HasPrefix(block.Text, "You forgot") {
				found.Failures++
			}
			inRun, promptBytes = false, len(line)
		case block.Name == "Skill":
			inRun = true
			runBytes += promptBytes
			found.Runs++
			found.Steps++ // This counts the prompt that led to the run.
		case inRun && e.Type == "assistant":
			found.Steps++
		case inRun && block.IsError:
			found.ToolErrors++
		}
		if inRun {
			runBytes += len(line)
		}
	}
	if found != totals || found.Failures == 0 || found.ToolErrors == 0 {
		t.Errorf("found %+v, but the totals are %+v; both need failures and tool errors", found, totals)
	}
	if share := float64(runBytes) / float64(len(text)); share < 0.09 || share > 0.12 {
		t.Errorf("runs have %.2f of the bytes, want a tenth", share)
	}
}

func TestWorstCasesHoldTheirTotals(t *testing.T) {
	type record struct {
		Context struct {
			TraceID string `json:"trace_id"`
		}
		Events []struct {
			Attributes struct {
				Data string `json:"debug.event_data"`
			}
		}
	}
	for _, c := range []struct {
		name                             string
		write                            func(uint64, io.Writer) (Totals, error)
		spans, runs, traces, reasonBytes int
	}{
		{"short reasons", func(seed uint64, out io.Writer) (Totals, error) {
			return DistinctReasons{Seed: seed, Skill: "s", Start: start, End: end, Runs: 500, Words: 1}.Write(out)
		}, 500, 500, 500, 6},
		{"long reasons", func(seed uint64, out io.Writer) (Totals, error) {
			return DistinctReasons{Seed: seed, Skill: "s", Start: start, End: end, Runs: 5, Words: 7000}.Write(out)
		}, 5, 5, 5, 48_999},
		{"one trace", func(seed uint64, out io.Writer) (Totals, error) {
			return OneTrace{Seed: seed, Skill: "s", Start: start, End: end, Spans: 200}.Write(out)
		}, 200, 100, 1, 41},
	} {
		t.Run(c.name, func(t *testing.T) {
			text, totals := generateSeeded(t, c.write)
			found, traces, texts := Totals{Bytes: int64(len(text))}, map[string]bool{}, map[string]bool{}
			for line := range strings.Lines(text) {
				r := decode[record](t, line)
				data := decode[struct{ Outcome, Reason, Error string }](t, r.Events[0].Attributes.Data)
				traces[r.Context.TraceID], texts[data.Reason+data.Error] = true, true
				found.Records++
				if len(data.Reason) == c.reasonBytes {
					found.Runs++
				}
				if data.Outcome == "replan" {
					found.Failures++
				}
			}
			if found != totals || found.Records != c.spans || found.Runs != c.runs {
				t.Errorf("found %+v, but the totals are %+v; want %d spans and %d runs", found, totals, c.spans, c.runs)
			}
			if len(traces) != c.traces || len(texts) != c.spans {
				t.Errorf("%d traces and %d distinct reasons and errors, want %d and %d", len(traces), len(texts), c.traces, c.spans)
			}
		})
	}
}
