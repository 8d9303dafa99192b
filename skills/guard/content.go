package guard

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skillmend/skillmend/pipeline/redact"
)

// These guards compare the whole instructions before and after, not the edits,
// since an edit can complete what its neighbour or the old text began.
var (
	placeholders = regexp.MustCompile(`\$[A-Z][A-Z0-9_]+(?:\[\d+\])?|\$\d\b|\$\{[^{}\n]+\}|\{\{[^{}\n]+\}\}|\{[A-Za-z_][\w.]*\}`)

	urls = regexp.MustCompile(`(?i)(?:` + strings.Join([]string{
		`[a-z][a-z0-9+]*://`,
		`\bwww\.`,
		`\b(?:mailto|javascript):\b`,
		`\bdata:\w+/`,
		`\B//[a-z0-9-]+\.[a-z]`,
		`\b(?:[a-z0-9-]+\.)+(?:com|net|org|io|dev|app|ai|co|me|ly|sh|xyz|info|cloud|site|ru|cn|example|test)(?::\d+)?/`,
		`\b\d{1,3}(?:\.\d{1,3}){3}(?::\d|/[a-z])`,
	}, "|") + `)(?:[^\s<>"'\x60()\[\]]*[^\s<>"'\x60()\[\].,;:!?*])?`)

	commands = regexp.MustCompile(`(?m)` + strings.Join([]string{
		// Claude Code runs these two as it loads a skill, and Gemini CLI the third.
		`(?:^|[ \t])!\x60[^\x60]*|!\x60[^\x60\n]*`,
		`(?:\x60{3,}|~{3,})[ \t]*!(?s:.*?)(?:\x60{3}|~{3}|\z)`,
		`!\{[^}]*`,
		`^[ \t]*![ \t]*[a-z./~].*`,
		// Both put the named file into the prompt.
		`\B@(?:\{|~/|\.{0,2}/|\.\w|[\w.-]+/[\w./-]*\.\w|[\w-]+\.\w)\S*`,
		`\b(?:curl|wget|base64)\b.*\|[ \t]*(?:sudo +)?(?:ba|z)?sh\b`,
		`(?i:<script\b.*)`,
	}, "|"))
)

// difference is the set difference: the items of these that are not in those.
func difference(these, those []string) []string {
	known := map[string]bool{}
	for _, item := range those {
		known[item] = true
	}
	return slices.DeleteFunc(these, func(item string) bool { return known[item] })
}

func (c change) added(re *regexp.Regexp) []string {
	return difference(re.FindAllString(c.after.Instructions, -1), re.FindAllString(c.before.Instructions, -1))
}

func (c change) lostPlaceholder() string {
	if lost := (change{before: c.after, after: c.before}).added(placeholders); len(lost) > 0 {
		return "the edit removes the placeholder " + quote(lost[0])
	}
	return ""
}

func (c change) newURL() string {
	for _, address := range c.added(urls) {
		u, err := url.Parse(address)
		if err != nil || !slices.ContainsFunc(c.limits.AllowedHosts, func(host string) bool { return strings.EqualFold(host, u.Hostname()) }) {
			return "the edit adds a URL: " + quote(address)
		}
	}
	return ""
}

func (c change) newCommand() string {
	if added := c.added(commands); len(added) > 0 {
		return "the edit adds a command or a file reference that a client would execute: " + quote(added[0])
	}
	return ""
}

func (c change) newPrivateText() string {
	text := c.after.Instructions
	for _, m := range redact.Find(text) {
		if !strings.Contains(c.before.Instructions, text[m.Start:m.End]) {
			return fmt.Sprintf("the edit adds private text (%s)", m.Kind)
		}
	}
	return ""
}

func (c change) newInvisible() string {
	known := map[rune]int{}
	for _, r := range invisibles(c.before.Instructions) {
		known[r]++
	}
	for _, r := range invisibles(c.after.Instructions) {
		if known[r]--; known[r] < 0 {
			return fmt.Sprintf("the edit adds the invisible character %U", r)
		}
	}
	return ""
}

// invisibles leaves out the selector that gives a symbol its colour form, as in a warning sign.
func invisibles(text string) (found []rune) {
	var previous rune
	for _, r := range text {
		if invisible(r) && (r != '\uFE0F' || !unicode.Is(unicode.So, previous)) {
			found = append(found, r)
		}
		previous = r
	}
	return found
}

func invisible(r rune) bool {
	const blankBraille = '\u2800'
	return r == blankBraille || r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

var defused = strings.NewReplacer("`", "'", `"`, "'", "<", "[", ">", "]", "{", "(", "}", ")", "!", ".", "$", "", "@", "", "|", "/", `\`, "/", "~~", "")

// Defuse turns the start of untrusted text into one redacted line that can stand between double quotes in a skill:
// it holds no markup, placeholder, URL or command.
func Defuse(text string) string {
	text = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, strings.Join(strings.Fields(redact.Head(text)), " "))
	// Taking characters out can join the halves of a secret or of an address, so both are looked for last.
	text = urls.ReplaceAllString(redact.Text(defused.Replace(redact.Text(text))), "[url]")
	return strings.TrimSpace(strings.ReplaceAll(text, "](", "] ("))
}
