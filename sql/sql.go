// Package sql holds the analytics. A file in staging/, intermediate/ or marts/ is one view of the same name,
// and a file in macros/ one macro. Nothing lists them: what a statement needs is found by the names in it.
//
// Data flows one way. Staging renames and casts the lake's tables, intermediate views reason, and marts answer.
// No view reads a later layer.
package sql

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed */*.sql spark/job.py
var files embed.FS

// Kind is the keyword with which a definition is created.
type Kind string

const (
	// View is a select that runs wherever it is used.
	View Kind = "view"
	// Table is a select whose header has the line "-- Materialized.". It runs once.
	Table Kind = "table"
	// Macro is a parameter list, "as" and an expression, or "as table" and a select.
	Macro Kind = "macro"
)

// Definition is one file.
type Definition struct {
	Kind Kind
	Text string
	// Words are those of Text, among them the names of what it reads.
	Words []string
	// Mart tells that each analysis saves the view among its results.
	// That holds for every file in marts/ but those with the header line "-- Not saved.".
	Mart bool
	// Folder is "macros" or the view's layer.
	Folder string
}

// layers are the folders of views, in the order in which data flows.
var layers = []string{"staging", "intermediate", "marts"}

// Definitions returns every view and macro by name.
func Definitions() map[string]Definition { return maps.Clone(definitions()) }

var definitions = sync.OnceValue(func() map[string]Definition {
	all := map[string]Definition{}
	for _, folder := range append([]string{"macros"}, layers...) {
		paths, _ := fs.Glob(files, folder+"/*.sql")
		for _, file := range paths {
			text := Read(file)
			d := Definition{Kind: View, Text: text, Words: slices.Clip(Words(text)), Folder: folder}
			d.Mart = folder == "marts" && !strings.Contains(text, "\n-- Not saved.\n")
			switch {
			case folder == "macros":
				d.Kind = Macro
			case strings.Contains(d.Text, "\n-- Materialized.\n"):
				d.Kind = Table
			}
			all[strings.TrimSuffix(path.Base(file), ".sql")] = d
		}
	}
	return all
})

// Read returns an embedded file, such as "queries/failures.sql". It panics for a name that is not there.
// A view that is not in staging/ is also looked for in intermediate/, which was split from it.
func Read(name string) string {
	text, err := files.ReadFile(name)
	if view, ok := strings.CutPrefix(name, "staging/"); ok && err != nil {
		text, err = files.ReadFile("intermediate/" + view)
	}
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Spark returns the job that spark-submit runs, job.py.
func Spark() fs.FS {
	folder, _ := fs.Sub(files, "spark") // It fails for an invalid name only.
	return folder
}

var (
	token         = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\$\$.*?\$\$|'[^']*'|"[^"]*"|\w+`)
	tableArgument = regexp.MustCompile(`(?i)\b(?:from|join)\s+\w+\s*\(\s*'(\w+)'`)
)

// Words returns the distinct words of a statement in lower case, without those in comments and text literals.
// A name that is passed as text to a table macro, as in steps_of('window_runs'), is among them.
func Words(statement string) []string {
	var words []string
	for _, call := range tableArgument.FindAllStringSubmatch(statement, -1) {
		words = append(words, strings.ToLower(call[1]))
	}
	for _, word := range token.FindAllString(statement, -1) {
		if !strings.ContainsRune("-/$'", rune(word[0])) {
			words = append(words, strings.ToLower(strings.Trim(word, `"`)))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
