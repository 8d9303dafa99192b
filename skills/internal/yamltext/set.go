package yamltext

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Text returns the text that the document was read from.
func (d *Document) Text() string { return d.text }

// Set changes the scalar of a top-level key through each of values in turn, and returns the document with the last.
// Words and lines that stay keep their bytes. The style stays too, unless it cannot hold the new value.
// A block scalar keeps the line ends that follow its last line.
func (d *Document) Set(name string, values ...string) (*Document, error) {
	key, node := entry(d.Root, name)
	switch {
	case node == nil || node.Kind != yaml.ScalarNode:
		return nil, fmt.Errorf("%s is not written out as text of its own", name)
	case d.unparsed[node]:
		return nil, fmt.Errorf("%s is not valid YAML, on line %d", name, key.Line)
	}
	start := d.offset(node)
	start += len(properties.FindString(d.text[start:]))
	s := scalar{
		before: d.text[:start], from: d.text[start:], steps: append([]string{node.Value}, values...), keyIndent: key.Column - 1,
		scalarEncoder: scalarEncoder{style: node.Style &^ yaml.TaggedStyle, indent: strings.Repeat(" ", key.Column+1), newline: Newline(d.text)},
	}
	if s.style == yaml.LiteralStyle || s.style == yaml.FoldedStyle {
		_, tail := SplitTail(node.Value)
		for i, step := range s.steps {
			s.steps[i], _ = SplitTail(step)
		}
		return d.firstValid(name, s.last()+tail, s.blockTexts())
	}
	return d.firstValid(name, s.last(), s.flowTexts())
}

// Put is Set for a short value, such as a number. It adds a missing key: below the key named after, where it can.
func (d *Document) Put(name, value, after string) (*Document, error) {
	if key, _ := entry(d.Root, name); key != nil {
		return d.Set(name, value)
	}
	line, newline := name+": "+value, Newline(d.text)
	if len(d.Root.Content) == 0 {
		return d.firstValid(name, value, []string{d.text + line + newline})
	}
	first := d.Root.Content[0]
	indent, start := strings.Repeat(" ", first.Column-1), d.offset(first)
	var texts []string
	if key, _ := entry(d.Root, after); key != nil {
		end := d.offset(&yaml.Node{Line: key.Line + 1, Column: 1})
		texts = append(texts, d.text[:end]+indent+line+newline+d.text[end:])
	}
	return d.firstValid(name, value, append(texts,
		d.text+indent+line+newline,
		d.text[:start]+line+newline+indent+d.text[start:],
		d.text[:start]+line+", "+d.text[start:],
	))
}

// firstValid returns the first text in which name has the value, nothing else changed and nothing broke.
func (d *Document) firstValid(name, value string, texts []string) (*Document, error) {
	for _, text := range texts {
		next, err := Parse(text)
		if err != nil || len(next.Faults) > len(d.Faults) || !d.SameExcept(next, name) {
			continue
		}
		if node := Get(next.Root, name); node != nil && node.Kind == yaml.ScalarNode && node.Value == value {
			return next, nil
		}
	}
	return nil, fmt.Errorf("the new %s cannot be written in its place without changing something else", name)
}

func (d *Document) offset(node *yaml.Node) int {
	at := 0
	if breaks := yamlBreak.FindAllStringIndex(d.text, node.Line-1); len(breaks) > 0 {
		at = breaks[len(breaks)-1][1]
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at
}

// SplitTail cuts text where its last line that is not blank ends.
func SplitTail(text string) (body, tail string) {
	visible := len(strings.TrimRight(text, " \t\n"))
	rest, _, _ := strings.Cut(text[visible:], "\n")
	return text[:visible+len(rest)], text[visible+len(rest):]
}

var (
	// properties are the anchor and the tag that may stand before a scalar.
	properties = regexp.MustCompile(`^(?:[&!]\S*(?:\s+(?:#[^\r\n]*)?)+)*`)
	restOfLine = regexp.MustCompile(`^[^\r\n]*(?:\r\n|\n|\r)?`)
	nextIndent = regexp.MustCompile(`[\r\n]( +)\S`)
)

// scalar is a value being edited. steps are its successive values, of which the first is the file's.
type scalar struct {
	scalarEncoder
	// before and from are the document, cut where the scalar starts.
	before, from string
	steps        []string
	keyIndent    int
}

func (s scalar) last() string { return s.steps[len(s.steps)-1] }

// blockTexts returns the ways to write a literal or folded scalar, best first.
func (s scalar) blockTexts() []string {
	header := restOfLine.FindString(s.from)
	content := s.from[len(header):]
	raws := splitRaw(content, s.steps[0], s.style)
	if len(raws) == 1 {
		return nil
	}
	lastLine := func(gap string) string { return gap[strings.LastIndexAny(gap, "\r\n")+1:] }
	s.indent = strings.Repeat(" ", max(len(lastLine(raws[0]))-len(lastLine(splitWords(s.steps[0])[0])), 0))
	raw := strings.Join(raws, "")
	var body string
	var ok bool
	if s.style == yaml.FoldedStyle {
		body, ok = rewrite(raws, s.steps, s.pieces)
	} else {
		// The last line keeps its own line end when lines are added below it.
		end := restOfLine.FindString(content[len(raw):])
		steps := make([]string, len(s.steps))
		for i, step := range s.steps {
			steps[i] = step + Normalize(end)
		}
		raw += end
		body, ok = EditLines(raw, steps, s.indent, s.newline)
	}
	if !ok {
		return nil
	}
	body += content[len(raw):]
	// A first line that starts with a space needs the indentation stated in the header.
	stated := header[:1] + strconv.Itoa(len(s.indent)-s.keyIndent) + header[1:]
	return []string{s.before + header + body, s.before + stated + body}
}

// flowTexts returns the ways to write a plain or quoted scalar, best first.
func (s scalar) flowTexts() []string {
	mark := quote(s.style)
	inner := strings.TrimPrefix(s.from, mark)
	raws := splitRaw(inner, s.steps[0], s.style)
	raw := strings.Join(raws, "")
	after := strings.TrimPrefix(inner[len(raw):], mark)
	if mark == "" && raw == "" {
		s.before += " "
	}
	s.oneLine = !strings.ContainsAny(raw, "\r\n")
	if m := nextIndent.FindStringSubmatch(raw); m != nil {
		s.indent = m[1]
	}
	var texts []string
	write := func() {
		if body, ok := rewrite(raws, s.steps, s.pieces); ok {
			texts = append(texts, s.before+quote(s.style)+body+quote(s.style)+after)
		}
	}
	if s.style == yaml.DoubleQuotedStyle {
		write()
		return texts
	}
	if s.oneLine && strings.Contains(s.last(), "\n") {
		texts = append(texts, s.literalText(after))
	} else {
		write()
	}
	// Double quotes hold anything, and fold lines as the other two styles do, so the gaps can stay.
	s.style = yaml.DoubleQuotedStyle
	for i, part := range splitWords(s.steps[0]) {
		if i%2 == 1 {
			raws[i] = s.escape(part)
		}
	}
	write()
	return texts
}

// literalText turns a scalar of one line into a block. A comment behind it moves to the block's header.
func (s scalar) literalText(after string) string {
	line := restOfLine.FindString(after)
	body, _ := EditLines("", []string{"", s.last() + "\n"}, s.indent, s.newline)
	return s.before + "|-" + strings.TrimRight(line, "\r\n") + s.newline + body + after[len(line):]
}
