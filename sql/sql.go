// Package sql holds the analytics. A file in staging/ or marts/ is one view of the same name,
// and a file in macros/ one macro. Nothing lists them: what a statement needs is found by the names in it.
package sql

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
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
	// Macro is a parameter list, "as" and an expression.
	Macro Kind = "macro"
)

// Definition is one file.
type Definition struct {
	Kind Kind
	Text string
	// Words are those of Text, among them the names of what it reads.
	Words []string
	// Mart tells that each analysis saves the view among its results.
	Mart bool
}

// Definitions returns every view and macro by name.
func Definitions() map[string]Definition {
	all := map[string]Definition{}
	for _, folder := range []string{"macros", "staging", "marts"} {
		paths, _ := fs.Glob(files, folder+"/*.sql")
		for _, file := range paths {
			text := Read(file)
			d := Definition{Kind: View, Text: text, Words: Words(text), Mart: folder == "marts"}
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
}

// Read returns an embedded file, such as "queries/failures.sql". A name that is not there is a fault of the program.
func Read(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Spark returns the job that spark-submit runs, job.py, with the SQL files that it reads beside it.
func Spark() fs.FS {
	folder, _ := fs.Sub(files, "spark") // It fails for an invalid name only.
	return folder
}

var token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\$\$.*?\$\$|'[^']*'|"[^"]*"|\w+`)

// Words returns the distinct words of a statement in lower case, without those in comments and text literals.
func Words(statement string) []string {
	var words []string
	for _, word := range token.FindAllString(statement, -1) {
		if !strings.ContainsRune("-/$'", rune(word[0])) {
			words = append(words, strings.ToLower(strings.Trim(word, `"`)))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
