// Package web holds what the report and the review page share: the style sheet, the parts that both show,
// and the functions by which untrusted text enters a page.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/internal/faults"
	"github.com/skillmend/skillmend/internal/runtext"
)

//go:embed *.html
var parts embed.FS

//go:embed style.css
var style string

// Policy is the content security policy of every page. It allows the one style sheet, no script and no request.
func Policy() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src data:; base-uri 'none'"
}

// Templates returns the shared parts together with the .html files in own, which may also call funcs.
// The files are embedded, so an error in them is a bug, and panics.
func Templates(own fs.FS, funcs template.FuncMap) *template.Template {
	t := template.New("").Funcs(Funcs()).Funcs(funcs).Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"policy": Policy,
	})
	return template.Must(template.Must(t.ParseFS(parts, "*.html")).ParseFS(own, "*.html"))
}

// Funcs are the functions for templates of any kind. Text from telemetry, a model or a skill goes through
// name, line or text, which redact it before they cut it.
func Funcs() template.FuncMap {
	return template.FuncMap{
		"name": Name, "line": Line, "text": Text,
		"count": count, "count64": humanize.Comma, "plural": plural, "percent": display.Percent, "share": share, "pos": position,
		"day": day, "moment": moment, "seconds": Seconds,
		"millis": func(ms int64) string { return Seconds(float64(ms) / 1000) },
		"words":  func(identifier any) string { return strings.ReplaceAll(fmt.Sprint(identifier), "_", " ") },
		"sub":    func(a, b int) int { return a - b },
		"bar":    newBar,

		"person": display.Person, "rate": display.Rate, "threshold": display.Threshold, "firstLines": display.FirstLines, "axisDay": AxisDay,

		"byChange": byChange, "passesWhen": passesWhen,

		"concernSentence": concerns.Sentence, "faultSentence": faults.Sentence,

		"showCommand": runtext.ShowCommand, "steps": runtext.Steps, "toolErrorCounts": runtext.ToolErrorCounts,
	}
}
