package skills

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

// Why Apply refuses.
var (
	ErrAnchor   = errors.New("bad anchor")
	ErrNoChange = errors.New("the edits change nothing")
	ErrSetting  = errors.New("the edit cannot be made")
)

// Edit replaces Old, which occurs once in a skill's instructions, by New. An empty Old appends.
type Edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Apply returns the skill with the edits made and, unless it is nil, max_turns set. A YAML skill's patch version goes up.
// Every anchor is looked up in the instructions as they are before any edit. All other bytes of the file stay.
func (s *Skill) Apply(edits []Edit, maxTurns *int) (*Skill, error) {
	steps, err := editSteps(s.Instructions, edits)
	if err != nil {
		return nil, err
	}
	turns := s.MaxTurns
	if maxTurns != nil && (*maxTurns != turns || turns == 0) {
		if turns = *maxTurns; turns < 1 || turns > MaxTurnsLimit {
			return nil, fmt.Errorf("%w: max_turns must be from 1 to %d, not %d", ErrSetting, MaxTurnsLimit, turns)
		}
	}
	want := steps[len(steps)-1]
	if sameText(want, s.Instructions) && turns == s.MaxTurns {
		return nil, ErrNoChange
	}
	text, err := s.write(steps, turns)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetting, err)
	}
	edited, err := parse(s.Path, encode(text, s.Content))
	if err != nil {
		return nil, fmt.Errorf("%w: the result would not load: %w", ErrSetting, err)
	}
	if !sameText(edited.Instructions, want) || edited.MaxTurns != turns || !s.SameSettings(edited) {
		return nil, fmt.Errorf("%w: it would change more than the instructions", ErrSetting)
	}
	edited.FileName, edited.Overlay = s.FileName, s.Overlay
	return edited, nil
}

// sameText overlooks blank lines at the end, which in YAML are a matter of style.
func sameText(a, b string) bool {
	a, _ = yamltext.SplitTail(a)
	b, _ = yamltext.SplitTail(b)
	return a == b
}

// editSteps returns the instructions before the edits and after each.
func editSteps(instructions string, edits []Edit) ([]string, error) {
	type span struct {
		number, start, end int
		text               string
	}
	var spans []span
	var additions []string
	for i, edit := range edits {
		old, text := edit.Old, yamltext.Normalize(edit.New)
		if !strings.Contains(instructions, old) {
			old = yamltext.Normalize(old)
		}
		switch start := strings.Index(instructions, old); {
		case old == "":
			additions = append(additions, text)
		case start < 0:
			return nil, fmt.Errorf("%w: the old text of edit %d is absent from the instructions", ErrAnchor, i+1)
		case start != strings.LastIndex(instructions, old):
			return nil, fmt.Errorf("%w: the old text of edit %d is ambiguous: it occurs more than once in the instructions", ErrAnchor, i+1)
		default:
			spans = append(spans, span{i + 1, start, start + len(old), text})
		}
	}
	// Working from the end keeps the earlier offsets right.
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(b.start, a.start) })
	steps := []string{instructions}
	for i, span := range spans {
		if i > 0 && span.end > spans[i-1].start {
			return nil, fmt.Errorf("%w: edits %d and %d overlap", ErrAnchor, min(span.number, spans[i-1].number), max(span.number, spans[i-1].number))
		}
		instructions = instructions[:span.start] + span.text + instructions[span.end:]
		steps = append(steps, instructions)
	}
	for _, text := range additions {
		instructions = appended(instructions, text)
		steps = append(steps, instructions)
	}
	return steps, nil
}

var (
	listItem       = regexp.MustCompile(`^[ \t]*([-*+]|\d+[.)]) `)
	leadingNewline = regexp.MustCompile(`^\s*\n`)
)

// appended adds text as a paragraph, or as the next items where it continues a list.
func appended(instructions, text string) string {
	if strings.TrimSpace(text) == "" {
		return instructions
	}
	text, _ = yamltext.SplitTail(leadingNewline.ReplaceAllString(text, ""))
	body, tail := yamltext.SplitTail(instructions)
	switch {
	case strings.TrimSpace(body) == "":
		return instructions + text + "\n"
	case listItem.MatchString(text) && listItem.MatchString(body[strings.LastIndex(body, "\n")+1:]):
		return body + "\n" + text + tail
	}
	return body + "\n\n" + text + tail
}

// write returns the file's text after the steps.
func (s *Skill) write(steps []string, turns int) (text string, err error) {
	original := withoutBOM(s.Content)
	if encode(original, s.Content) != s.Content {
		return "", errors.New("the file is damaged UTF-16")
	}
	settings := s.settings
	if s.Format == YAML {
		if settings, err = s.writePrompt(steps); err != nil {
			return "", err
		}
	}
	if turns != s.MaxTurns {
		if s.Format != YAML && !s.front.present {
			return "", errors.New("the skill has no frontmatter to hold max_turns")
		}
		if settings, err = settings.Put("max_turns", strconv.Itoa(turns), ""); err != nil {
			return "", err
		}
	}
	if s.Format == YAML {
		return settings.Text(), nil
	}
	newline := yamltext.Newline(original)
	body, _ := yamltext.EditLines(s.front.body, steps, "", newline) // The body's lines are those of the instructions.
	if closer := s.front.closer; closer != "" && body != "" && !strings.ContainsAny(closer, "\r\n") {
		body = newline + body
	}
	return settings.Text() + s.front.closer + body, nil
}

var patchVersion = regexp.MustCompile(`^(v?\d+\.\d+\.)(\d{1,9})([-+].*)?$`)

func (s *Skill) writePrompt(steps []string) (settings *yamltext.Document, err error) {
	settings = s.settings
	if len(steps) > 1 {
		if strings.TrimSpace(s.Instructions) == "" {
			return nil, errors.New("the skill has no system_prompt to edit")
		}
		if settings, err = settings.Set(promptKey, steps[1:]...); err != nil {
			return nil, err
		}
	}
	m := patchVersion.FindStringSubmatch(s.Version)
	if m == nil {
		return settings, nil
	}
	patch, _ := strconv.Atoi(m[2])
	return settings.Put("version", m[1]+strconv.Itoa(patch+1)+m[3], "name")
}
