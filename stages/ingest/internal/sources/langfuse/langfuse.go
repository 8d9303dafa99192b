// Package langfuse reads what Langfuse exports from its pages, from its API and to blob storage.
// The API writes keys in camel case, and the blob export and the Python SDK in snake case.
package langfuse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/observation"
)

// Format is a trace with or without its observations, an observation, or a score.
var Format = format.Format{Name: "Langfuse's traces, observations and scores", Recognize: recognize, Decode: decode}

var types = []string{"SPAN", "GENERATION", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"}

func traceID(v jsonview.Value) string { return v.First("traceId", "trace_id").Text() }

func parentID(v jsonview.Value) string {
	return v.First("parentObservationId", "parent_observation_id").Text()
}

func isObservation(v jsonview.Value) bool {
	kind := v.Get("type").Text()
	return kind != "" && (slices.Contains(types, kind) || inProject(v)) &&
		v.Get("id").Truthy() && traceID(v) != "" && v.First("startTime", "start_time").Truthy() && !format.HasSpanID(v)
}

func isScore(v jsonview.Value) bool {
	return v.First("dataType", "data_type").Truthy() && v.Get("name").Truthy() && v.Get("source").Truthy()
}

func isTrace(v jsonview.Value) bool {
	return v.Get("id").Truthy() && v.Get("timestamp").Truthy() && traceID(v) == "" &&
		(v.Get("observations").Kind() == jsonview.Array || v.Get("tags").Kind() == jsonview.Array && inProject(v))
}

func inProject(v jsonview.Value) bool {
	return v.First("projectId", "project_id", "htmlPath", "html_path", "bookmarked").Kind() != jsonview.Null
}

// isDownload recognises the file that is downloaded from a trace's page.
func isDownload(v jsonview.Value) bool {
	return v.Get("observations").Kind() == jsonview.Array && (v.Get("trace").Get("id").Truthy() || isObservation(v.Get("observations").FirstElement()))
}

func recognize(v jsonview.Value) format.Match {
	if isObservation(v) || isScore(v) || isTrace(v) || isDownload(v) {
		return format.Sure
	}
	return format.No
}

func decode(b *format.Batch, v jsonview.Value) error {
	switch {
	case isObservation(v):
		return addRow(b, v)
	case isScore(v):
		return addScore(b, v)
	case isTrace(v):
		return addTrace(b, v, v)
	case v.Get("trace").Get("id").Truthy():
		return addTrace(b, v.Get("trace"), v)
	}
	b.Each("observations", v.Get("observations"), func(one jsonview.Value) error { return addRow(b, one) })
	addScores(b, v.Get("scores"))
	return nil
}

// traceSpanID is the id of the span that stands for a trace, as Langfuse's own newer tables have it.
func traceSpanID(traceID string) string { return "t-" + traceID }

// addRow adds an observation that comes without its trace.
func addRow(b *format.Batch, v jsonview.Value) error {
	o, err := readObservation(v)
	if err != nil {
		return err
	}
	name := v.First("traceName", "trace_name")
	switch enriched := v.Get("traceName").Raw()+v.Get("trace_name").Raw() != ""; {
	case enriched && (o.ParentID == "" || v.First("isRootObservation", "is_root_observation").Truthy()):
		o.TraceName = name.Text()
	case o.ParentID == "" && v.First("sessionId", "session_id", "userId", "user_id").Raw() == "" && o.SpanID != traceSpanID(o.TraceID):
		// The older export has the trace's name and session in a row of another file.
		o.ParentID = traceSpanID(o.TraceID)
	}
	return o.Add(b)
}

// addTrace adds a trace with the observations and scores that holder lists.
// What the trace says goes on its root observation, or without exactly one, on a span of its own.
func addTrace(b *format.Batch, trace, holder jsonview.Value) error {
	at, err := format.Time("timestamp", trace.Get("timestamp"))
	if err != nil {
		return err
	}
	whole := observation.Observation{
		Span: lake.Span{TraceID: trace.Get("id").Text(), Name: trace.Get("name").Text(), Kind: schema.WholeTrace, StartAt: at},
		Type: "trace", Input: trace.Get("input"), Output: trace.Get("output"), TraceName: trace.Get("name").Text(),
		Session: trace.First("sessionId", "session_id").Text(), User: trace.First("userId", "user_id").Text(),
	}
	list := holder.Get("observations")
	if list.FirstElement().Kind() == jsonview.String {
		list = jsonview.Value{} // A list of traces has only the ids of their observations.
	}
	listed, roots, rootsParent := outline(list)
	whole.SpanID = cmp.Or(rootsParent, traceSpanID(whole.TraceID))
	b.Each("observations", list, func(one jsonview.Value) error {
		o, err := readObservation(one)
		if err != nil {
			return err
		}
		o.TraceID, o.Session, o.User = cmp.Or(o.TraceID, whole.TraceID), cmp.Or(o.Session, whole.Session), cmp.Or(o.User, whole.User)
		whole.EndAt = max(whole.EndAt, o.EndAt)
		switch {
		case listed[o.ParentID]:
		case roots == 1:
			o.TraceName = whole.TraceName
			if !o.Input.Truthy() && !o.Output.Truthy() && o.Type != observation.Tool {
				o.Input, o.Output = whole.Input, whole.Output
			}
			describeTrace(o, trace)
		default:
			if o.ParentID != whole.SpanID {
				o.Other.SetText("original.parent_id", o.ParentID)
			}
			o.ParentID = whole.SpanID
		}
		return o.Add(b)
	})
	addScores(b, cmp.Or(holder.First("scores"), trace.Get("scores")))
	if roots == 1 {
		return nil
	}
	describeTrace(&whole, trace)
	return whole.Add(b)
}

// outline returns the ids of some observations, how many have no parent among them, and the parent that those share, if any.
// An export lacks a parent that was filtered out, or that another service has reported elsewhere.
func outline(observations jsonview.Value) (listed map[string]bool, roots int, rootsParent string) {
	listed = map[string]bool{}
	for _, one := range observations.All() {
		listed[one.Get("id").Text()] = one.Get("id").Truthy()
	}
	for _, one := range observations.All() {
		if parent := parentID(one); !listed[parent] {
			if roots++; roots == 1 {
				rootsParent = parent
			} else if parent != rootsParent {
				rootsParent = ""
			}
		}
	}
	return listed, roots, rootsParent
}

func describeTrace(o *observation.Observation, trace jsonview.Value) {
	o.Other.SetAll("metadata.", observation.Decoded(trace.Get("metadata")))
	for _, key := range []string{"tags", "release"} {
		o.Other.Set(key, trace.Get(key))
	}
}

func readObservation(v jsonview.Value) (*observation.Observation, error) {
	metadata := observation.Decoded(v.Get("metadata"))
	sent := observation.Decoded(metadata.Get("attributes"))
	o := &observation.Observation{
		Span: lake.Span{
			TraceID: traceID(v), SpanID: v.Get("id").Text(), ParentID: parentID(v),
			Name: v.Get("name").Text(), StatusMessage: v.First("statusMessage", "status_message").Text(),
		},
		Type: strings.ToLower(v.Get("type").Text()), Input: v.Get("input"), Output: v.Get("output"),
		Model:   v.First("model", "providedModelName", "provided_model_name").Text(),
		Tool:    sent.First("ai.toolCall.name", "gen_ai.tool.name").Text(),
		CallID:  cmp.Or(sent.First("ai.toolCall.id", "gen_ai.tool.call.id").Text(), metadata.Get("tool_call_id").Text()),
		Session: v.First("sessionId", "session_id").Text(), User: v.First("userId", "user_id").Text(),
		PromptName: v.First("promptName", "prompt_name").Text(), PromptVersion: v.First("promptVersion", "prompt_version").Text(),
	}
	if v.Get("level").Raw() == "" {
		return nil, format.BadField("an observation has no level, so its failure would not show; export the field group basic too")
	}
	if strings.EqualFold(v.Get("level").Text(), "ERROR") {
		o.Status = "ERROR"
	}
	if o.Type == "generation" {
		o.Type = observation.Model
	}
	for key, field := range metadata.All() {
		if metadata.Kind() == jsonview.Object && (key != "attributes" || sent.Kind() != jsonview.Object) {
			o.Other.Set("metadata."+key, field)
		}
	}
	if sent.Kind() == jsonview.Object {
		for key, field := range sent.All() {
			o.SetAttribute(key, field)
		}
	}
	for _, key := range []string{"environment", "version", "tags", "release"} {
		if v.Get(key).Truthy() {
			o.Other.Set(key, v.Get(key))
		}
	}
	var startErr, endErr error
	o.StartAt, startErr = format.Time("startTime", v.First("startTime", "start_time"))
	o.EndAt, endErr = format.Time("endTime", v.First("endTime", "end_time"))
	return o, cmp.Or(startErr, endErr)
}
