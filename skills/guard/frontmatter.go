package guard

import (
	"regexp"
	"strings"
)

var (
	// settingsBlock matches a line of dashes and the lines below it that look like YAML, where the first but for comments has a key.
	settingsBlock = regexp.MustCompile(`(?m)^[ \t]*---[ \t]*\n(?:[ \t]*#.*\n)*\s*["']?[\w-]+["']?:.*(?:\n(?:["']?[\w-]+["']?:|[ \t#]|- ).*)*`)
	settingKey    = regexp.MustCompile(`(?m)^[ \t]*["']?(name|description|version|tools|(dis)?allowed-tools|model|hooks|max_turns|` +
		`triggers|when_to_use|argument-hint|disable-model-invocation|user-invocable)["']?:`)
)

func (c change) newFrontmatter() string {
	if frontmatters(c.after.Instructions) > frontmatters(c.before.Instructions) {
		return "the edit puts a second frontmatter into the instructions; leave out the block of settings between lines of ---"
	}
	return ""
}

// frontmatters counts the blocks that hold a skill's settings. A horizontal rule above prose such as "Note: ..." does not count.
func frontmatters(instructions string) (count int) {
	for _, block := range settingsBlock.FindAllString(strings.ReplaceAll(instructions, "\r\n", "\n"), -1) {
		if settingKey.MatchString(block) {
			count++
		}
	}
	return count
}
