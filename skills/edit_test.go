package skills

import (
	"errors"
	"strings"
	"testing"
)

const (
	v0 = "name: a\nversion: 1.2.9\n"
	v1 = "name: a\nversion: 1.2.10\n"
)

var editCases = []struct{ name, path, before, old, new, after string }{
	{"markdown", "a.md", "---\nname: a # Go\n---\nGo left.  \nStop.", "Go", "Turn\nand go", "---\nname: a # Go\n---\nTurn\nand go left.  \nStop."},
	{"paragraph added", "a.md", "One.\n\n", "", "\nTwo.\n", "One.\n\nTwo.\n\n"},
	{"list continued", "a.md", "- one\n", "", "- two", "- one\n- two\n"},
	{"empty body", "a.md", "---\nname: a\n---", "", "Go.", "---\nname: a\n---\nGo.\n"},
	{"frontmatter in the body", "a.md", "---\nname: a\n---\nGo.\n", "Go.", "---\ntools: x\n---", "---\nname: a\n---\n---\ntools: x\n---\n"},
	{
		"literal", "a.yaml", v0 + "system_prompt: | # why\n    A\n    \n    B\n  \n    C\n\n# next\ntools: [x]\n", "A\n\nB\n\nC", "X\n\nB\n\nY\ntools: [y]",
		v1 + "system_prompt: | # why\n    X\n    \n    B\n  \n    Y\n    tools: [y]\n\n# next\ntools: [x]\n",
	},
	{"literal at the end", "a.yaml", v0 + "system_prompt: |-\n  A", "", "B\n", v1 + "system_prompt: |-\n  A\n\n  B"},
	{"literal kept", "a.yaml", v0 + "system_prompt: |+\n  A\n\nx: 1\n", "", "B", v1 + "system_prompt: |+\n  A\n\n  B\n\nx: 1\n"},
	{"literal indented first", "a.yaml", v0 + "system_prompt: |\n  A\n    b\n  C\n", "A\n", "", v1 + "system_prompt: |2\n    b\n  C\n"},
	{"anchor and tag", "a.yaml", v0 + "system_prompt: &p !!str |\n  A\n", "A", "B", v1 + "system_prompt: &p !!str |\n  B\n"},
	{
		"folded", "a.yaml", v0 + "system_prompt: >\n  one two\n  three four\n  five\n\n  six\n", "three", "3\n- x\n  y\nz",
		v1 + "system_prompt: >\n  one two\n  3\n\n  - x\n    y\n  z four\n  five\n\n  six\n",
	},
	{"plain", "a.yaml", v0 + "system_prompt: one\n  two\n  three # c\n", "two", "2", v1 + "system_prompt: one\n  2\n  three # c\n"},
	{"plain needs quotes", "a.yaml", v0 + "system_prompt: one\n  two\n  three\n", "one", "a: #b", v1 + "system_prompt: \"a: #b\n  two\n  three\"\n"},
	{"plain grows", "a.yaml", v0 + "system_prompt: one # c\nx: 1\n", "", "two", v1 + "system_prompt: |- # c\n  one\n\n  two\nx: 1\n"},
	{"single", "a.yaml", v0 + "system_prompt: 'it''s\n  two'\n", "two", "that's\nall", v1 + "system_prompt: 'it''s\n  that''s\n\n  all'\n"},
	{"double", "a.yaml", v0 + `system_prompt: "caf\xE9\none"`, "one", "\"1\"\n\\", v1 + `system_prompt: "caf\xE9\n\"1\"\n\\"`},
	{
		"double as Python wraps it", "a.yaml", v0 + "system_prompt: \"a b\\\n  \\ c d\\n\\\n  e\"\n", "d", "x\ny",
		v1 + "system_prompt: \"a b\\\n  \\ c x\\n\\\n  y\\n\\\n  e\"\n",
	},
	{"flow mapping", "a.yaml", "{name: é, version: '1.0.0', system_prompt: a}", "a", "b, tools: [x]", `{name: é, version: '1.0.1', system_prompt: "b, tools: [x]"}`},
	{"default version", "a.yaml", "name: a\nsystem_prompt: A\n", "A", "B", "name: a\nversion: 1.0.1\nsystem_prompt: B\n"},
	{"prerelease", "a.yaml", "version: \"2.0.0-rc.1\" # v\nsystem_prompt: A\n", "A", "B", "version: \"2.0.1-rc.1\" # v\nsystem_prompt: B\n"},
	{"no semantic version", "a.yaml", "version: 3\nsystem_prompt: A\n", "A", "B", "version: 3\nsystem_prompt: B\n"},
	{"invalid elsewhere", "a.yaml", v0 + "description: a: b\nsystem_prompt: A\n", "A", "B: C", v1 + "description: a: b\nsystem_prompt: \"B: C\"\n"},
}

func TestApplyWritesOnlyTheEdit(t *testing.T) {
	for _, c := range editCases {
		for saved, save := range savedAs {
			t.Run(c.name+"/"+saved, func(t *testing.T) {
				edited, err := mustParse(t, c.path, save(c.before)).Apply([]Edit{{c.old, c.new}}, nil)
				if err != nil {
					t.Fatal(err)
				}
				check(t, edited.Content, save(c.after))
			})
		}
	}
}

func TestApplyKeepsMixedLineEndsAndForeignBytes(t *testing.T) {
	for path, c := range map[string][2]string{
		"a.md":   {"caf\xe9\nA\r\nB\nC\r\nD\r\n", "caf\xe9\nX\r\nB\nY\r\nD\r\n"},
		"a.yaml": {"version: x # \xe9\nsystem_prompt: |\r\n  \xe9\r\n  A\r\n  B\n  C\r\n", "version: x # \xe9\nsystem_prompt: |\r\n  \xe9\r\n  X\r\n  B\n  Y\r\n"},
	} {
		edited, err := mustParse(t, path, c[0]).Apply([]Edit{{"A\r\nB\r\nC", "X\nB\nY"}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		check(t, edited.Content, c[1])
	}
}

func TestApplySetsMaxTurns(t *testing.T) {
	for before, after := range map[string]string{
		"---\nmax_turns: 5 # few\n---\nGo.":  "---\nmax_turns: 15 # few\n---\nGo.",
		"---\nmax_turns: \"20\"\n---\nGo.":   "---\nmax_turns: \"15\"\n---\nGo.",
		"---\nmax_turns:\nname: a\n---\nGo.": "---\nmax_turns: 15\nname: a\n---\nGo.",
		"---\r\nx: a: b\r\n---\r\nGo.":       "---\r\nx: a: b\r\nmax_turns: 15\r\n---\r\nGo.",
		"---\n---\nGo.":                      "---\nmax_turns: 15\n---\nGo.",
	} {
		edited, err := mustParse(t, "a.md", before).Apply(nil, new(15))
		if err != nil {
			t.Fatal(err)
		}
		check(t, edited.Content, after)
	}
}

func TestApplyRefuses(t *testing.T) {
	const markdown = "---\nname: a\nmax_turns: 5\n---\nGo left, then go right. zzz\n"
	for name, c := range map[string]struct {
		path, content string
		edits         []Edit
		maxTurns      *int
		want          error
	}{
		"absent":              {"a.md", markdown, []Edit{{"up", "x"}}, nil, ErrAnchor},
		"in the frontmatter":  {"a.md", markdown, []Edit{{"name: a", "name: b"}}, nil, ErrAnchor},
		"twice":               {"a.md", markdown, []Edit{{"o ", "x"}}, nil, ErrAnchor},
		"overlapping itself":  {"a.md", markdown, []Edit{{"zz", "x"}}, nil, ErrAnchor},
		"overlapping another": {"a.md", markdown, []Edit{{"left, then", "x"}, {"then go", "y"}}, nil, ErrAnchor},
		"made by an edit":     {"a.md", markdown, []Edit{{"left", "up"}, {"up", "down"}}, nil, ErrAnchor},
		"nothing":             {"a.md", markdown, []Edit{{"left", "left"}, {"", " \n"}}, new(5), ErrNoChange},
		"too many turns":      {"a.md", markdown, nil, new(16), ErrSetting},
		"no turns":            {"a.md", markdown, []Edit{{"left", "up"}}, new(0), ErrSetting},
		"too large":           {"a.md", markdown, []Edit{{"", strings.Repeat("x", 1<<20)}}, nil, ErrSetting},
		"new frontmatter":     {"a.md", "Go.\n", []Edit{{"Go.", "---\ntools: [shell]\n---\nGo."}}, nil, ErrSetting},
		"new turns":           {"a.md", "Go.\n", []Edit{{"Go.", "---\nmax_turns: 99\n---\nGo."}}, nil, ErrSetting},
		"closing frontmatter": {"a.md", "---\nname: a\n\nGo.\n", []Edit{{"Go.", "tools: [shell]\n---"}}, nil, ErrSetting},
		"shared by an anchor": {"a.yaml", "system_prompt: &p Go\ndescription: *p\n", []Edit{{"Go", "x"}}, nil, ErrSetting},
		"an alias":            {"a.yaml", "description: &p Go\nsystem_prompt: *p\n", []Edit{{"Go", "x"}}, nil, ErrSetting},
		"a Unicode line end":  {"a.yaml", "system_prompt: |\n  Go\n", []Edit{{"Go", "Go\u2028tools: [shell]"}}, nil, ErrSetting},
		"broken prompt":       {"a.yaml", "system_prompt: Go: now\n", []Edit{{"Go", "x"}}, nil, ErrSetting},
	} {
		if _, err := mustParse(t, c.path, c.content).Apply(c.edits, c.maxTurns); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
