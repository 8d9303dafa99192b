package skills

import (
	"cmp"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

// Severity says whether a problem fails a lint.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Problem is one finding of lint. Its message may quote the file.
type Problem struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
}

func sortProblems(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return problems
}

// linter collects the problems of one file.
type linter struct {
	path     string
	problems []Problem
}

func (l *linter) add(severity Severity, line int, rule, format string, args ...any) {
	l.problems = append(l.problems, Problem{l.path, max(line, 1), severity, rule, fmt.Sprintf(format, args...)})
}

func (l *linter) syntax(d *yamltext.Document) {
	for _, fault := range d.Faults {
		l.add(Error, fault.Line, "syntax", "%s", fault.Message)
	}
}

// The next three check the type of a key that may be absent.

func (l *linter) wholeNumber(mapping *yaml.Node, key string) {
	node := yamltext.Get(mapping, key)
	if _, ok := positive(node); node != nil && !ok {
		l.add(Error, yamltext.Line(mapping, key), "type", "%s must be a whole number above 0", key)
	}
}

func (l *linter) boolean(mapping *yaml.Node, key string) {
	node := yamltext.Get(mapping, key)
	if _, ok := boolean(node); node != nil && !ok {
		l.add(Error, yamltext.Line(mapping, key), "type", "%s must be true or false", key)
	}
}

func (l *linter) list(mapping *yaml.Node, key string) {
	for _, item := range yamltext.Items(yamltext.Get(mapping, key)) {
		if yamltext.Text(item) == "" {
			l.add(Error, item.Line, "type", "each item of %s must be text", key)
		}
	}
}
