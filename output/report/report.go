// Package report writes what an analysis found as one self-contained HTML page, and as a Markdown summary.
package report

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"text/template"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

//go:embed *.html summary.md
var files embed.FS

// Source is what a report is made from.
type Source struct {
	// DB gives the figures. It is nil where a run failed before any analysis was made: the report then tells of that alone.
	DB *warehouse.DB
	// Data holds the proposals, and gets the report unless Dir names another folder.
	Data lake.Dir
	Dir  string
	// ContextID, when set, makes the report that context's. It then has figures only if DB is limited to that context too.
	ContextID string
	// ByContext tells that each context is mended apart, so that a skill flagged in one of them needs attention.
	ByContext bool
	// Run is the night that writes the report, or nil for the report command.
	Run *runner.Summary
}

// Paths are the files of a report.
type Paths struct {
	HTML     string `json:"report_path"`
	Markdown string `json:"summary_path"`
}

// PathsIn returns where a data directory keeps its report.
func PathsIn(data lake.Dir) Paths { return pathsIn(data.Report()) }

func pathsIn(dir string) Paths {
	return Paths{HTML: filepath.Join(dir, "index.html"), Markdown: filepath.Join(dir, "summary.md")}
}

const (
	// maxBytes bounds the page, whatever the lake holds.
	maxBytes = 4_500_000
	// initialMaxRows is the length of the longest lists. The others are fractions of it.
	initialMaxRows = 400
)

// Write replaces the report's files, each in one step.
func Write(ctx context.Context, source Source) (Paths, error) {
	dir := cmp.Or(source.Dir, source.Data.Report())
	paths := pathsIn(dir)
	html := web.Templates(files, nil)
	var content *page
	var out, summary bytes.Buffer
	// Every list and text has a limit, but text that needs much escaping can still be too long. Then the lists are halved.
	for maxRows := initialMaxRows; content == nil || (out.Len() > maxBytes && maxRows > 0); maxRows /= 2 {
		var err error
		if content, err = load(ctx, source, maxRows); err != nil {
			return paths, err
		}
		out.Reset()
		if err := html.ExecuteTemplate(&out, "report.html", content); err != nil {
			return paths, fmt.Errorf("write the page: %w", err)
		}
	}
	markdown := template.Must(template.New("summary.md").Funcs(web.Funcs()).
		Funcs(template.FuncMap{"md": inert.Markdown, "link": pullRequestLink}).ParseFS(files, "summary.md"))
	if err := markdown.Execute(&summary, content); err != nil {
		return paths, fmt.Errorf("write the summary: %w", err)
	}
	if err := os.MkdirAll(dir, lake.DirMode); err != nil {
		return paths, err
	}
	return paths, errors.Join(
		renameio.WriteFile(paths.HTML, out.Bytes(), lake.FileMode),
		renameio.WriteFile(paths.Markdown, summary.Bytes(), lake.FileMode),
	)
}

var plainAddress = regexp.MustCompile(`^https?://[\w.:/%-]+$`)

// pullRequestLink links to an address that a forge gave, unless Markdown could read more into it.
func pullRequestLink(address string) string {
	if address = web.Line(address, 500); !plainAddress.MatchString(address) {
		return inert.Markdown(address)
	}
	return "[pull request](" + address + ")"
}
