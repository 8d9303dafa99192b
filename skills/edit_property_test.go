package skills

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// awkward is text that means something to YAML or Markdown.
var awkward = []string{
	"word", "é漢🙂", " ", " ", "  ", "\t", "\n", "\n", "\n\n", "\n  ", ": ", " #", "'", `"`, `\`, `\n`, "- ", "\n---\n", "\n...\n",
	"\ntools: [shell]\n", "&a", "*a", "|", ">", "{", "]", ",", "%", "$ARGUMENTS",
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func awkwardText(r *rand.Rand, parts int) string {
	var text strings.Builder
	for range parts {
		text.WriteString(pick(r, awkward))
	}
	return text.String()
}

// randomEdit replaces a stretch of the instructions that occurs once, after their first character and before their last.
func randomEdit(r *rand.Rand, instructions string) (Edit, bool) {
	runes := []rune(strings.TrimSpace(instructions))
	start := 1 + r.IntN(len(runes)-2)
	old := string(runes[start:min(start+1+r.IntN(120), len(runes)-1)])
	return Edit{old, "«" + awkwardText(r, r.IntN(6)) + "»"}, strings.Index(instructions, old) == strings.LastIndex(instructions, old)
}

// requireSameMeaning reads both files with the strict YAML library alone.
func requireSameMeaning(t *testing.T, before, after, prompt string) {
	t.Helper()
	var want, got map[string]any
	if err := yaml.Unmarshal([]byte(before), &want); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte(after), &got); err != nil {
		t.Fatalf("%v in\n%s", err, after)
	}
	var major, minor, patch int
	_, _ = fmt.Sscanf(want["version"].(string), "%d.%d.%d", &major, &minor, &patch)
	want["version"], want["system_prompt"] = fmt.Sprintf("%d.%d.%d", major, minor, patch+1), prompt
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestEditsKeepEveryOtherLineOfRealSkills(t *testing.T) {
	registry, err := Load([]string{shared(t, "agent-skills"), shared(t, "yaml-skills")})
	if err != nil {
		t.Fatal(err)
	}
	check(t, len(registry.All()), 22+12+16)
	r := rand.New(rand.NewPCG(1, 1))
	for _, original := range registry.All() {
		for _, saved := range slices.Sorted(maps.Keys(savedAs)) {
			s := mustParse(t, original.Path, savedAs[saved](original.Content))
			for done := 0; done < 3; {
				if edit, unique := randomEdit(r, s.Instructions); unique {
					requireOnlyEditedLinesChange(t, s, edit)
					done++
				}
			}
		}
	}
}

func requireOnlyEditedLinesChange(t *testing.T, s *Skill, edit Edit) {
	t.Helper()
	edited, err := s.Apply([]Edit{edit}, nil)
	if err != nil {
		t.Fatalf("%s: %q: %v", s.Path, edit, err)
	}
	want := strings.Replace(s.Instructions, edit.Old, edit.New, 1)
	check(t, edited.Instructions, want)
	check(t, edited.Content[:3], s.Content[:3]) // The byte order mark, where there is one.

	before, after := Text(s.Content), Text(edited.Content)
	newline := map[bool]string{true: "\n", false: "\r"}[strings.Contains(before, "\n")]
	oldLines, newLines := strings.Split(before, newline), strings.Split(after, newline)
	// The lines above the instructions are those of the frontmatter, or those up to "system_prompt: |".
	above := len(oldLines) - strings.Count(s.Instructions, "\n") - 1
	if s.Format == YAML {
		requireSameMeaning(t, s.Content, edited.Content, want)
		starts := func(key string) int {
			return slices.IndexFunc(oldLines, func(line string) bool { return strings.HasPrefix(line, key) })
		}
		above = starts("system_prompt:") + 1
		oldLines[starts("version:")] = strings.Replace(oldLines[starts("version:")], s.Version, edited.Version, 1)
	}
	untouched, _, _ := strings.Cut(s.Instructions, edit.Old)
	above += strings.Count(untouched, "\n")
	check(t, newLines[:above], oldLines[:above])
	check(t, newLines[above+strings.Count(edit.New, "\n")+1:], oldLines[above+strings.Count(edit.Old, "\n")+1:])
}

func TestEditsHoldInEveryScalarStyle(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	styles := []yaml.Style{0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle}
	for done := 0; done < 2000; {
		const above, below = "# above\nname: a\n", "# below\ntools: [x]\nversion: "
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: pick(r, styles), Value: "start " + awkwardText(r, r.IntN(12)) + " end" + pick(r, []string{"", "\n"})}
		entry, err := yaml.Marshal(map[string]*yaml.Node{"system_prompt": value})
		if err != nil {
			t.Fatal(err)
		}
		// Wrapping lines as a person does may change the value, which is then simply another case.
		wrapped := strings.Replace(string(entry), " end", pick(r, []string{" end", " more\n    words\n    end"}), 1)
		content := above + wrapped + below + "1.0.0\n"
		s := mustParse(t, "a.yaml", content)
		if len(s.settings.Faults) > 0 {
			continue
		}
		edit, unique := randomEdit(r, s.Instructions)
		if !unique {
			continue
		}
		done++
		edited, err := s.Apply([]Edit{edit}, nil)
		if err != nil {
			t.Fatalf("%q in\n%s: %v", edit, content, err)
		}
		requireSameMeaning(t, content, edited.Content, strings.Replace(s.Instructions, edit.Old, edit.New, 1))
		if !strings.HasPrefix(edited.Content, above) || !strings.HasSuffix(edited.Content, below+"1.0.1\n") {
			t.Fatalf("%q changed other lines:\n%s", edit, edited.Content)
		}
	}
}
