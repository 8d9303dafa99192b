// Package replay runs a skill on recorded cases, with a model but no live tool, and checks plain assertions.
package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills"
)

const maxFileSize = 1 << 20

// File is the cases of one skill.
type File struct {
	tools map[string]toolSpec
	cases []testCase
}

// document is one YAML document of a file. Drafts are added as a further one, so that what a person wrote is never rewritten.
type document struct {
	Tools map[string]toolSpec `yaml:"tools,omitempty"`
	Cases []*testCase         `yaml:"cases"`
}

// toolSpec is what a live server would say of a tool.
type toolSpec struct {
	Description string    `yaml:"description"`
	Parameters  jsonValue `yaml:"parameters"`
}

type testCase struct {
	Name string `yaml:"name"`
	// Draft keeps a case from running until a person has said what it expects.
	Draft   bool   `yaml:"draft,omitempty"`
	TraceID string `yaml:"trace_id,omitempty"`
	Note    string `yaml:"note,omitempty"`
	Message string `yaml:"message"`
	// Then are the user's further messages, each sent once the skill has answered the one before.
	Then    names       `yaml:"then,omitempty"`
	Results []recording `yaml:"results,omitempty"`
	Expect  expectation `yaml:"expect"`

	line int
}

// recording is one result of a tool.
type recording struct {
	Tool string `yaml:"tool"`
	// When limits it to calls that have these arguments.
	When   map[string]jsonValue `yaml:"when,omitempty"`
	Result jsonValue            `yaml:"result,omitempty"`
	Error  string               `yaml:"error,omitempty"`
}

// jsonValue is any YAML value, held as JSON text.
type jsonValue string

func (v *jsonValue) UnmarshalYAML(node *yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("line %d: this value has no JSON form; quote its keys", node.Line)
	}
	*v = jsonValue(encoded)
	return nil
}

func (v jsonValue) MarshalYAML() (any, error) {
	if !strings.HasPrefix(string(v), `"`) {
		var node yaml.Node // JSON is YAML too.
		if err := yaml.Unmarshal([]byte(v), &node); err == nil && len(node.Content) == 1 {
			return node.Content[0], nil
		}
	}
	return v.text(), nil
}

// text is a string without its quotes, and the JSON of anything else.
func (v jsonValue) text() string {
	var text string
	if json.Unmarshal([]byte(v), &text) == nil {
		return text
	}
	return string(v)
}

// names is a list, for which a single value may stand.
type names []string

func (n *names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

// fileError is an error at one line of a cases file.
type fileError struct {
	path    string
	line    int
	message string
}

func (f fileError) Error() string { return fmt.Sprintf("%s:%d: %s", f.path, f.line, f.message) }

// Read loads a cases file. A missing one holds no cases.
func Read(path string) (*File, error) {
	content, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content)
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

func parse(path string, content []byte) (*File, error) {
	if len(content) > maxFileSize {
		return nil, fileError{path, 1, "larger than the limit of 1 MiB"}
	}
	f := &File{tools: map[string]toolSpec{}}
	// A second decoder reads the same documents for their line numbers, since a strict one gives no nodes.
	strict, loose := yaml.NewDecoder(bytes.NewReader(content)), yaml.NewDecoder(bytes.NewReader(content))
	strict.KnownFields(true)
	for {
		var doc document
		var places struct{ Cases []yaml.Node }
		if err := errors.Join(strict.Decode(&doc), loose.Decode(&places)); errors.Is(err, io.EOF) {
			return f, f.validate(path)
		} else if err != nil {
			return nil, reword(path, err)
		}
		maps.Copy(f.tools, doc.Tools)
		for i, written := range doc.Cases {
			c := *cmp.Or(written, &testCase{})
			c.line = places.Cases[i].Line
			f.cases = append(f.cases, c)
		}
	}
}

var (
	errorLine  = regexp.MustCompile(`line (\d+): (.*)`)
	unknownKey = regexp.MustCompile(`field (.+) not found in type \S+`)
	wrongType  = regexp.MustCompile(`cannot unmarshal .*`)
)

// reword turns the decoder's first complaint, which speaks of Go types, into the file's own terms.
func reword(path string, err error) fileError {
	message, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "yaml: "), "\n")
	line := 1
	if m := errorLine.FindStringSubmatch(err.Error()); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	message = unknownKey.ReplaceAllString(message, `unknown key "$1"`)
	return fileError{path, line, wrongType.ReplaceAllString(message, "this value is of the wrong kind for its place")}
}

func (f *File) validate(path string) error {
	seen := map[string]bool{}
	for _, c := range f.cases {
		var message string
		switch {
		case c.Name == "":
			message = "a case needs a name"
		case seen[c.Name]:
			message = fmt.Sprintf("an earlier case is named %q too", c.Name)
		case c.Draft:
		case strings.TrimSpace(c.Message) == "":
			message = fmt.Sprintf("the case %q needs a message", c.Name)
		case c.Expect.empty():
			message = fmt.Sprintf("the case %q expects nothing; add to expect, or mark it draft: true", c.Name)
		case slices.ContainsFunc(slices.Concat(c.Expect.CallsWith, c.Expect.NotCallsWith), func(p callPattern) bool { return p.Tool == "" || len(p.Arguments) == 0 }):
			message = fmt.Sprintf("each entry of calls_with and not_calls_with in the case %q needs a tool and arguments", c.Name)
		case slices.ContainsFunc(c.Results, func(r recording) bool { return r.Tool == "" || r.Result != "" && r.Error != "" }):
			message = fmt.Sprintf("each result of the case %q needs a tool, and either a result or an error", c.Name)
		}
		if message != "" {
			return fileError{path, c.line, message}
		}
		seen[c.Name] = true
	}
	return nil
}

// Counts returns how many cases run, and how many are drafts.
func (f *File) Counts() (ready, drafts int) {
	ready = len(f.ready())
	return ready, len(f.cases) - ready
}

// Tools returns what the file says of each tool that it describes.
func (f *File) Tools() map[string]llm.Tool {
	tools := map[string]llm.Tool{}
	for name := range f.tools {
		tools[name], _ = recorded{specs: f.tools}.Describe(name)
	}
	return tools
}

// toolsFor returns the skill's own tools. Clients such as Claude Code give theirs to a skill that lists none,
// so that one gets the tools that the file describes, has results for or forbids.
func (f *File) toolsFor(s *skills.Skill) []string {
	if len(s.Tools) > 0 {
		return s.Tools
	}
	names := slices.Collect(maps.Keys(f.tools))
	for _, c := range f.ready() {
		for _, result := range c.Results {
			names = append(names, result.Tool)
		}
		names = append(names, c.Expect.NotCalls...)
		for _, pattern := range c.Expect.NotCallsWith {
			names = append(names, pattern.Tool)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *File) ready() []testCase {
	return slices.DeleteFunc(slices.Clone(f.cases), func(c testCase) bool { return c.Draft })
}

// Lint checks a skill's cases file, if it has one.
func Lint(s *skills.Skill) []skills.Problem {
	path := s.CasesPath()
	f, err := Read(path)
	if err != nil {
		found, ok := errors.AsType[fileError](err)
		if !ok {
			found = fileError{path, 1, err.Error()}
		}
		return []skills.Problem{{Path: path, Line: found.line, Severity: skills.Error, Rule: "cases", Message: found.message}}
	}
	var problems []skills.Problem
	offered := f.toolsFor(s)
	for _, c := range f.ready() {
		for _, tool := range slices.Compact(slices.Sorted(slices.Values(c.Expect.tools()))) {
			if !slices.Contains(offered, tool) {
				message := fmt.Sprintf("the case %q expects a call of %s, which is not among the skill's tools", c.Name, tool)
				problems = append(problems, skills.Problem{Path: path, Line: c.line, Severity: skills.Error, Rule: "cases", Message: message})
			}
		}
	}
	return problems
}
