// Package yamltext reads a YAML mapping as leniently as agents do, and changes one value while keeping every other byte.
package yamltext

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxDepth = 256

// ErrTooDeep refuses a document that is nested past the limit.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// Document is a mapping together with the text that it was read from.
type Document struct {
	// Root is always a mapping, and empty when the text holds none.
	Root *yaml.Node
	// Faults are the places where the text is not one valid mapping.
	Faults []Fault

	text string
	// unparsed holds the values that are not valid YAML and were taken as text.
	unparsed map[*yaml.Node]bool
}

// Fault is a place where a strict reader would stop or lose something.
type Fault struct {
	Line    int
	Message string
}

// Parse reads text. Where that is not valid YAML, each top-level entry is read alone, and a broken one is taken as text.
func Parse(text string) (*Document, error) {
	d := &Document{Root: &yaml.Node{Kind: yaml.MappingNode, Line: 1}, text: text, unparsed: map[*yaml.Node]bool{}}
	// Each invalid byte becomes one U+FFFD, so columns still count the characters of text.
	valid := string([]rune(text))
	documents, err := decode(valid)
	switch {
	case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
		return nil, ErrTooDeep
	case err != nil:
		d.salvage(valid)
		if len(d.Faults) == 0 {
			d.Faults = append(d.Faults, faultOf(err, 1))
		}
	case len(documents) == 0:
	case documents[0].Kind != yaml.MappingNode:
		d.Faults = append(d.Faults, Fault{documents[0].Line, "expected settings written as key: value"})
	default:
		d.Root = documents[0]
		if len(documents) > 1 {
			d.Faults = append(d.Faults, Fault{documents[1].Line, "a second YAML document starts here, and only the first is read"})
		}
	}
	if deeperThan(d.Root, maxDepth) {
		return nil, ErrTooDeep
	}
	seen := map[string]bool{}
	for key := range Entries(d.Root) {
		if seen[key.Value] && key.Value != mergeKey {
			d.Faults = append(d.Faults, Fault{key.Line, fmt.Sprintf("%s is set twice, and the last one counts", key.Value)})
		}
		seen[key.Value] = true
	}
	return d, nil
}

// decode returns the documents of text that are not empty.
func decode(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 1 && !isNull(document.Content[0]) {
			documents = append(documents, document.Content[0])
		}
	}
}

var (
	entryStart  = regexp.MustCompile(`^( *)(["']?[\pL_][\pL\d_.-]*["']?)[ \t]*:`)
	blockHeader = regexp.MustCompile(`^[|>][-+\d]*[ \t]*(#.*)?$`)
	errorLine   = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

func (d *Document) salvage(text string) {
	lines := splitLines(yamlBreak, text)
	var starts []int
	indent := -1
	for i, line := range lines {
		if m := entryStart.FindStringSubmatch(line); m != nil && (indent < 0 || len(m[1]) <= indent) {
			starts, indent = append(starts, i), len(m[1])
		}
	}
	for i, start := range starts {
		end := len(lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		d.salvageEntry(lines[start:end], start+1)
	}
}

func (d *Document) salvageEntry(lines []string, firstLine int) {
	documents, err := decode(strings.Join(lines, ""))
	if err == nil && len(documents) > 0 && documents[0].Kind == yaml.MappingNode {
		shift(documents[0], firstLine-1)
		d.Root.Content = append(d.Root.Content, documents[0].Content...)
		return
	}
	m := entryStart.FindStringSubmatch(lines[0])
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: strings.Trim(m[2], `"'`), Line: firstLine, Column: len(m[1]) + 1}
	value := looseValue(strings.TrimSpace(lines[0][len(m[0]):]), lines[1:], firstLine)
	d.Root.Content = append(d.Root.Content, key, value)
	d.unparsed[value] = true

	fault := Fault{firstLine, "a space must follow the colon"}
	if err != nil {
		fault = faultOf(err, firstLine)
		fault.Line = min(fault.Line, firstLine+len(lines)-1)
	}
	fault.Message = fmt.Sprintf("%s is not valid YAML (%s) and is read as text; quote it or mend its indentation", key.Value, fault.Message)
	d.Faults = append(d.Faults, fault)
}

// looseValue reads a broken entry the way that its author meant it: as a block of text, a list or one line.
func looseValue(first string, rest []string, line int) *yaml.Node {
	text := func(value string, line int) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Line: line}
	}
	if blockHeader.MatchString(first) {
		var block strings.Builder
		for _, next := range rest {
			block.WriteString(strings.TrimSpace(next) + "\n")
		}
		return text(block.String(), line)
	}
	words, list := []string{first}, &yaml.Node{Kind: yaml.SequenceNode, Line: line}
	for i, next := range rest {
		if next = strings.TrimSpace(next); next == "" || next[0] == '#' {
			continue
		}
		words = append(words, next)
		if item, isItem := strings.CutPrefix(next, "- "); isItem {
			list.Content = append(list.Content, text(strings.TrimSpace(item), line+1+i))
		}
	}
	if first == "" && len(list.Content) > 0 {
		return list
	}
	return text(strings.TrimSpace(strings.Join(words, " ")), line)
}

func faultOf(err error, firstLine int) Fault {
	m := errorLine.FindStringSubmatch(err.Error())
	if m == nil {
		return Fault{firstLine, err.Error()}
	}
	line, _ := strconv.Atoi(m[1])
	return Fault{firstLine + max(line-1, 0), strings.TrimPrefix(err.Error(), m[0])}
}

func shift(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		shift(child, lines)
	}
}

func deeperThan(node *yaml.Node, depth int) bool {
	return depth < 0 || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return deeperThan(child, depth-1) })
}
