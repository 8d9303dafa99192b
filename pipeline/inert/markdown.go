package inert

import (
	"regexp"
	"strings"
)

// gap is a zero-width space. It splits what a forge would act on, and a reader does not see it.
const gap = "\u200b"

// A pattern's gap goes between its two groups.
var (
	// These act even from inside a code span: bots read the raw body, and a squash merge copies it into a commit.
	commands = []*regexp.Regexp{
		regexp.MustCompile(`(@)([\pL\pN_])`),
		regexp.MustCompile(`(?i)\b(cl|fi|re)((?:os(?:e[sd]?|ing)|x(?:e[sd]|ing)?|solv(?:e[sd]?|ing)|open(?:s|ed)?)\b[:\s]*(?:[\w./-]*[#!]\d|gh-\d|https?:))`),
		regexp.MustCompile(`(?i)(\[)((?:skip|no|ci|actions)[ -]\w+\])`),
	}
	references = []*regexp.Regexp{
		regexp.MustCompile(`([#!])(\d)`),
		regexp.MustCompile(`(?i)\b(gh-)(\d)`),
		regexp.MustCompile(`(:)(//)`),
		regexp.MustCompile(`(?i)(www)(\.)`),
	}
)

func split(s string, patterns []*regexp.Regexp) string {
	for _, pattern := range patterns {
		s = pattern.ReplaceAllString(s, "${1}"+gap+"${2}")
	}
	return s
}

// Commit is Line for a commit message or a title: it mentions nobody, refers to and closes nothing, and skips no check.
func Commit(s string) string {
	return split(split(Line(s), commands), references)
}

var (
	// Named entities, because a numeric one holds what looks like a reference.
	markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&grave;", "[", "&lbrack;", "]", "&rbrack;",
		`\`, `\\`, "*", `\*`, "~", `\~`, "|", `\|`, "$", `\$`)
	blockStart = regexp.MustCompile(`^([#+=_-]|\d+[.)])`)
)

// Markdown is Commit for running Markdown text or a table's cell: it also makes no link, image, HTML or block.
func Markdown(s string) string {
	return blockStart.ReplaceAllString(markup.Replace(Commit(s)), gap+"$1")
}

// MarkdownCode is s on one line as a code span, whatever backticks it holds. In a table, use Markdown: a cell ends at any bar.
func MarkdownCode(s string) string {
	s = split(Line(s), commands)
	if s == "" {
		return ""
	}
	delimiter := fence(s, 1)
	if len(delimiter) > 1 {
		s = " " + s + " "
	}
	return delimiter + s + delimiter
}

// MarkdownBlock is s as a fenced block in the given language, which s cannot close. It must start a line, outside any list or quote.
func MarkdownBlock(language, s string) string {
	s = split(Text(s), commands)
	delimiter := fence(s, 3)
	return delimiter + language + "\n" + strings.TrimSuffix(s, "\n") + "\n" + delimiter
}

// fence returns a run of at least that many backticks, longer than any in s.
func fence(s string, least int) string {
	run := 0
	for _, b := range []byte(s) {
		if run++; b != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
