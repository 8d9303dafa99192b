package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

// wantRows requires a query's rows, in any order, each with its values between bars and "-" for null.
func wantRows(p *testkit.Project, query string, want ...string) {
	p.T.Helper()
	var got []string
	for _, row := range testkit.Query[struct{ Line string }](p,
		"select concat_ws('|', unpack(coalesce(columns(*)::varchar, '-'))) as line from ("+query+")", "--as-of", formatsAsOf) {
		got = append(got, row.Line)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		p.T.Errorf("%s (-want +got):\n%s", query, diff)
	}
}

const formatsAsOf = "2026-03-03T00:00:00Z"

type ingestCounts struct{ Read, Loaded, Duplicates, Rejected int }

func wantIngested(p *testkit.Project, want ingestCounts, flags ...string) {
	p.T.Helper()
	if got := testkit.JSON[struct{ Ingested ingestCounts }](p, append([]string{"ingest", "--json"}, flags...)...).Ingested; got != want {
		p.T.Errorf("ingest %v gave %+v, want %+v", flags, got, want)
	}
}

func TestOpenTelemetryReferenceFiles(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"collector.jsonl": "7|2|0|0|7", "tempo.json": "86|1|5|0|86", "python-console.json": "6|2|9|0|6", "python-sdk.jsonl": "120|85|24|24|120",
	} {
		p := testkit.NewProject(t)
		p.Exec("skillmend", "ingest", "--spans", testkit.Shared(t, "data/otel/"+name))
		wantRows(p, `select count(*), count(distinct trace_id), (select count(*) from span_events), count(*) filter (status = 'ERROR'),
			count(*) filter (start_at is not null and length(span_id) = 16 and (resource ->> '$."service.name"') is not null) from spans`, want)
	}
}

// Each layout holds the same span, with @ in place of the last two digits of its id.
const (
	layoutOTLP = `{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"bot"}}]},"scopeSpans":[{"spans":[
{"traceId":"5b8efff798038103d269b633813fc60c","spanId":"eee19b7ec3c1b1@","parentSpanId":"00000000000000aa","name":"run","kind":3,
"startTimeUnixNano":"1772359200123456789","endTimeUnixNano":"1772359201123456789","status":{"code":2},
"attributes":[{"key":"gen_ai.skill.name","value":{"stringValue":"search"}},{"key":"n","value":{"intValue":"9007199254740993"}}],
"events":[{"name":"exception","timeUnixNano":"1772359201000000000","attributes":[{"key":"exception.message","value":{"stringValue":"no page"}}]}]}]}]}]}`
	layoutSDK = `{"name":"run","context":{"trace_id":"0x5b8efff798038103d269b633813fc60c","span_id":"0xeee19b7ec3c1b1@","trace_state":"[]"},
"kind":"SpanKind.CLIENT","parent_id":"0x00000000000000aa","start_time":"2026-03-01T10:00:00.123456Z","end_time":"2026-03-01T10:00:01.123456Z",
"status":{"status_code":"ERROR"},"attributes":{"gen_ai.skill.name":"search","n":9007199254740993},
"events":[{"name":"exception","timestamp":"2026-03-01T10:00:01.000000Z","attributes":{"exception.message":"no page"}}],"links":[],
"resource":{"attributes":{"service.name":"bot"},"schema_url":""}}`
)

func TestOpenTelemetryLayoutsGiveTheSameRows(t *testing.T) {
	t.Parallel()
	otlp, sdk := strings.ReplaceAll(layoutOTLP, "\n", ""), strings.ReplaceAll(layoutSDK, "\n", "")
	pretty := func(text string) string {
		var out bytes.Buffer
		if err := json.Indent(&out, []byte(text), "", "    "); err != nil {
			t.Fatal(err)
		}
		return out.String() + "\n"
	}
	layouts := []string{
		otlp + "\n", pretty(otlp), "[" + otlp + "]", `{"trace":` + otlp + "}",
		strings.NewReplacer("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", `"kind":3`, `"kind":"SPAN_KIND_CLIENT"`,
			`"code":2`, `"code":"STATUS_CODE_ERROR"`, `"1772359200123456789"`, "1772359200123456789").Replace(otlp),
		strings.NewReplacer("Spans", "_spans", "parentSpanId", "parent_span_id", "Id", "_id", "TimeUnixNano", "_time_unix_nano", "timeUnixNano", "time_unix_nano",
			"Value", "_value", "5b8efff798038103d269b633813fc60c", "W47/95gDgQPSabYzgT/GDA==", "00000000000000aa", "AAAAAAAAAKo=", `"code":2`, `"code":2.0`).Replace(otlp),
		sdk + "\n", pretty(sdk), pretty("[" + sdk + "]"), strings.Replace(sdk, `{"attributes":{"service.name":"bot"},"schema_url":""}`, `{"service.name":"bot"}`, 1),
	}
	p := testkit.NewProject(t)
	for i, layout := range layouts {
		p.Write(fmt.Sprintf("logs/%d.json", i), strings.ReplaceAll(layout, "@", fmt.Sprint(10+i)))
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		if _, err := writer.Write([]byte(strings.ReplaceAll(layout, "@", fmt.Sprint(50+i)))); err != nil || writer.Close() != nil {
			t.Fatal("gzip failed", err)
		}
		p.Write(fmt.Sprintf("logs/packed%d.json.gz", i), packed.String())
	}
	// The first span again, as the other exporter writes it.
	p.Write("logs/again.json", strings.Repeat(pretty(strings.ReplaceAll(sdk, "@", "10")), 2))
	wantIngested(p, ingestCounts{Read: 22, Loaded: 20, Duplicates: 2}, "--spans", "logs")
	wantRows(p, `select trace_id, parent_id, s.name, kind, status, start_at, duration_ms, json(s.attributes), json(resource), event_at, json(e.attributes), count(*)
		from spans s join span_events e using (trace_id, span_id) group by all`,
		`5b8efff798038103d269b633813fc60c|00000000000000aa|run|CLIENT|ERROR|2026-03-01 10:00:00.123456+00|1000.0|{"gen_ai.skill.name":"search","n":9007199254740993}|`+
			`{"service.name":"bot"}|2026-03-01 10:00:01+00|{"exception.message":"no page"}|20`)
}

func TestAttributeSettingsApplyToSpansAlreadyIngested(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	span := func(trace, status, attributes, more string) {
		fmt.Fprintf(&log, `{"name":"step","context":{"trace_id":"%s","span_id":"%d"},"kind":"SpanKind.INTERNAL","start_time":"2026-03-01T10:00:00Z",`+
			`"status":{"status_code":%s},"attributes":{%s}%s}`+"\n", trace, log.Len(), status, attributes, more)
	}
	const unset, skill = `"UNSET"`, `"gen_ai.skill.name":"search"`
	span("ok", unset, skill+`,"gen_ai.conversation.id":"c1"`, `,"resource":{"attributes":{"a/tenant":"north"}}`)
	span("path", `"ERROR","description":"no page"`, `"gen_ai.skill.name":"web/search","why":"asked twice"`, "")
	span("path", unset, `"context_id":"south"`, "")
	span("typed", `"ERROR"`, skill+`,"error.type":"Timeout"`, "")
	span("typed", unset, `"context_id":"south","a/tenant":7`, "")
	span("judged", unset, skill+`,"verdict":"Failed"`, "")
	span("mapped", unset, skill+`,"verdict":false`, "")
	span("odd", unset, skill+`,"verdict":"so-so"`, "")
	span("agent", unset, `"gen_ai.skill.name":"","gen_ai.agent.name":"helper"`, "")
	span("resource", unset, "", `,"resource":{"attributes":{`+skill+`}}`)
	span("platform", unset, skill, `,"events":[{"name":"debug.supervisor","attributes":{"debug.event_data":"{\"skill_name\":\"search\",\"outcome\":\"retry\"}"}}]`)
	span("platform", unset, `"gen_ai.skill.name":"other"`, "")
	log.WriteString(`{"traceId":"path","spanId":"t","name":"execute_tool fetch","startTimeUnixNano":"1772359200000000000","status":{"code":2,"message":"404"}}`)

	p := testkit.NewProject(t)
	p.Write("skills/web/search.md", "---\nname: search\n---\nSearch.\n")
	p.Write("spans.jsonl", log.String())
	wantIngested(p, ingestCounts{Read: 13, Loaded: 13}, "--spans", "spans.jsonl")
	const runs = "select trace_id, context_id, skill_name, outcome, reason, conversation_id from skill_runs where not inferred"
	wantRows(p, runs,
		"ok|-|search|SUCCESS|-|c1", "path|south|search|ABORT|no page|-", "typed|south|search|ABORT|Timeout|-",
		"judged|-|search|SUCCESS|-|-", "mapped|-|search|SUCCESS|-|-", "odd|-|search|SUCCESS|-|-",
		"platform|-|search|RETRY|-|-", "platform|-|other|SUCCESS|-|-")

	p.Write("skillmend.yaml", `otel:
  skill_attributes: [gen_ai.skill.name, gen_ai.agent.name]
  context_attributes: a/tenant
  outcome_attributes: [verdict]
  outcome_values: {false: replan}
  reason_attributes: [why]
`)
	wantRows(p, runs,
		"ok|north|search|SUCCESS|-|c1", "path|south|search|ABORT|asked twice|-", "typed|7|search|ABORT|Timeout|-",
		"judged|-|search|ABORT|-|-", "mapped|-|search|REPLAN|-|-", "odd|-|search|UNKNOWN|-|-", "agent|-|helper|SUCCESS|-|-",
		"platform|-|search|RETRY|-|-", "platform|-|other|SUCCESS|-|-")
	wantRows(p, "select unnest(tool_errors) from failure_clusters", "fetch: 404")
}
