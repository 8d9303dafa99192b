package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const everyViewFile = "testdata/every_view.txtar"

var everyViewEnd = time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)

// openEveryView opens a session in which every view has rows.
func openEveryView(t *testing.T) (*warehouse.DB, lake.Dir) {
	p := testkit.NewProject(t)
	writeEveryViewFiles(p)
	writeEveryViewTranscripts(p)
	// The runs without a time come in a night before the window, so they have expired.
	p.Exec("skillmend", "ingest", "--spans=undated.jsonl", "--as-of="+everyViewEnd.AddDate(0, 0, -10).Format(time.RFC3339))
	p.Exec("skillmend", "ingest", "--as-of="+everyViewEnd.Format(time.RFC3339))
	wantRows(p, "select path, reason from rejects")

	cfg, err := config.Load(p.Path("skillmend.yaml"))
	requireNoError(t, err)
	// This turns on the sample of cases. In the file it would need a server.
	cfg.Replay.Model = "agent"
	data := lake.Dir{Path: cfg.Data}
	for _, made := range keptRows[proposal.Proposal](p, "proposals") {
		_, err := proposal.NewStore(data).Create(made)
		requireNoError(t, err)
	}
	store := judgments.Store{Data: data}
	requireNoError(t, judgments.Diagnoses.Save(t.Context(), store, keptRows[judgments.Diagnosis](p, "diagnoses")...))
	requireNoError(t, judgments.Faults.Save(t.Context(), store, keptRows[judgments.Fault](p, "faults")...))
	requireNoError(t, judgments.Verdicts.Save(t.Context(), store, keptRows[judgments.Verdict](p, "verdicts")...))
	requireNoError(t, judgments.Labels.Save(t.Context(), store, keptRows[judgments.Label](p, "labels")...))
	texts := keptRows[history.Text](p, "history")

	open := func() *warehouse.DB {
		db, err := warehouse.Open(t.Context(), warehouse.Options{
			Config: cfg, AsOf: everyViewEnd,
			Aliases: map[string]string{"refund": "refund", "refunds": "refund", "triage": "triage"},
			History: func() ([]history.Text, error) { return texts, nil },
		})
		requireNoError(t, err)
		t.Cleanup(func() { requireNoError(t, db.Close()) })
		return db
	}
	// Only a later session reads what one has frozen.
	requireNoError(t, open().Freeze(t.Context()))
	return open(), data
}

// writeEveryViewFiles expands everyViewFile, whose first lines describe these functions.
func writeEveryViewFiles(p *testkit.Project) {
	ago := func(hours float64) time.Time { return everyViewEnd.Add(-time.Duration(hours * float64(time.Hour))) }
	parsed, err := template.New(filepath.Base(everyViewFile)).Funcs(template.FuncMap{
		"words":  strings.Fields,
		"pick":   func(i int, choices ...any) any { return choices[i%len(choices)] },
		"ago":    func(hours float64) string { return ago(hours).Format(time.RFC3339) },
		"micros": func(hours float64) int64 { return ago(hours).UnixMicro() },
		"spread": func(count int, from, to float64) []string {
			times := make([]string, count)
			for i := range times {
				times[i] = ago(from + (to-from)*float64(i)/float64(count)).Format(time.RFC3339)
			}
			return times
		},
	}).ParseFiles(everyViewFile)
	requireNoError(p.T, err)
	var text strings.Builder
	requireNoError(p.T, parsed.Execute(&text, nil))
	for _, file := range txtar.Parse([]byte(text.String())).Files {
		content := string(file.Data)
		if strings.Contains(file.Name, ".json") {
			content = strings.ReplaceAll(content, "\n ", " ")
		}
		p.Write(file.Name, content)
	}
}

// writeEveryViewTranscripts has subagents, forks and corrections, and each session once more as resumed under another id.
func writeEveryViewTranscripts(p *testkit.Project) {
	files, _ := transcriptCases()
	typed := running("typed").work().reply("Sent.").say("You forgot ink")
	for _, agent := range []string{"first", "second"} {
		typed.say("/audit " + agent)
		fork := typed.subagent(agent).meta(skillBody("audit", "x")).with(`,"attributionSkill":"audit"`).reply("Auditing").fail("Grep", "jam").work()
		files["typed/"+agent+".jsonl"] = fork.text()
		typed.say("<local-command-stdout>done</local-command-stdout>").say("You missed the tests")
	}
	files["typed.jsonl"] = typed.text()
	for name, text := range files {
		p.Write("transcripts/"+name, text)
		p.Write("transcripts/resumed/"+name, strings.ReplaceAll(text, `"sessionId":"`, `"sessionId":"resumed-`))
	}
}

// keptRows decodes a file of what a data directory or git would hold.
func keptRows[Row any](p *testkit.Project, name string) []Row {
	p.T.Helper()
	decoder := json.NewDecoder(strings.NewReader(p.Read("kept/" + name + ".jsonl")))
	decoder.DisallowUnknownFields()
	var rows []Row
	for decoder.More() {
		var row Row
		requireNoError(p.T, decoder.Decode(&row))
		rows = append(rows, row)
	}
	return rows
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
