package claudecode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
)

// Claude Code marks much of what happens only by its wording, which is all in this file.

const (
	interrupted = "[Request interrupted by user"
	// syntheticModel is the model of a reply that the client wrote itself.
	syntheticModel = "<synthetic>"
	// baseDirectory opens a skill's text, and names its folder.
	baseDirectory = "Base directory for this skill:"
	// headlessEntrypoint is that of claude -p. The SDKs' own are those of front ends, which have a person.
	headlessEntrypoint = "sdk-cli"
	// declinedQuestion is what the client says for a person who would rather talk than pick an answer.
	declinedQuestion = "The user wants to clarify these questions"
)

// denialLength is how many bytes at the start of an error are searched for a denial.
const denialLength = 200

const refused = `(?:denied|rejected|refused|declined|cancell?ed|aborted|(?:did not|didn't) (?:approve|allow)|not (?:approved|allowed))`

var (
	rejections = []string{
		"The user doesn't want to proceed with this tool use",
		"The user doesn't want to take this action",
		"Permission for this tool use was denied. The tool use was rejected",
		"The agent proposed a plan that was rejected by the user",
	}
	// denial is how other front ends open a rejection. What follows a colon is the person's reason.
	denial       = regexp.MustCompile(`(?is)^(?:error: )?(?:(?:the )?user (?:has )?` + refused + `|(?:[\w'"-]+ ){0,6}` + refused + ` by (?:the )?user)\b[^:\n]*(?::(.*))?`)
	cancellation = regexp.MustCompile(`^(?:Sibling tool call errored|Cancelled: parallel tool call )`)
	// reloadNote takes the place of a text that the model has already, and reinvocation comes before one that has changed.
	reloadNote   = regexp.MustCompile(`^Skill /\S+ (?:is already loaded|was loaded earlier)`)
	reinvocation = regexp.MustCompile(`^\(Re-invocation of /.*\s*`)
	toolIntents  = map[string]string{"AskUserQuestion": schema.IntentQuestion, "ToolSearch": schema.IntentSetup}
	clientNote   = regexp.MustCompile(`^(?:<(?:local-command-|command-|bash-|task-notification|teammate-message|cross-session-message|user-memory-input|[a-z-]+-hook>)` +
		`|Caveat: The messages below were generated|\[Image: |Tool loaded\.$|Operation stopped by hook:)`)
	addition    = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>|<system[_-]instruction>.*?</system[_-]instruction>|<ide_\w+>.*?</ide_\w+>|</?tool_use_error>`)
	commandName = regexp.MustCompile(`<command-name>\s*/([^<\s]+)\s*</command-name>`)
	typedName   = regexp.MustCompile(`^/[\w:-]+(?:\s|$)`)
	commandArgs = regexp.MustCompile(`(?s)<command-args>(.*)</command-args>`)
	// pluginFolders are cache/<marketplace>/<plugin>/<version>/, and the layouts without a version.
	pluginFolders = []*regexp.Regexp{
		regexp.MustCompile(`/plugins/cache/[^/]+/([^/]+)/[^/]+/(?:.*/)?skills/`),
		regexp.MustCompile(`/(?:\.claude[^/]*/plugins|plugins/(?:cache|marketplaces))/(?:.*?/)??([^/]+)/skills/`),
	}
)

// isDelegation tells whether a tool starts a subagent.
func isDelegation(tool string) bool { return tool == "Task" || tool == "Agent" }

func isRejection(text string) bool {
	text = strings.Replace(text, "’", "'", 1)
	return denial.MatchString(text[:min(len(text), denialLength)]) ||
		slices.ContainsFunc(rejections, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// feedbackOf returns what the person typed as they rejected a call, if anything.
func feedbackOf(rejection string) string {
	_, said, found := strings.Cut(rejection, "he user said:")
	if reason := denial.FindStringSubmatch(rejection); !found && reason != nil {
		said = reason[1]
	}
	said, _, _ = strings.Cut(said, "Note: The user's next message")
	said, _, _ = strings.Cut(said, declinedQuestion)
	return strings.TrimSpace(said)
}

// withoutReloadNote returns what a second load of a skill has of its text, which may be nothing.
func withoutReloadNote(text string) string {
	if text = text[len(reinvocation.FindString(text)):]; reloadNote.MatchString(text) {
		return ""
	}
	return text
}

func isClientNote(text string) bool { return clientNote.MatchString(text) }

func withoutAdditions(text string) string {
	if strings.Contains(text, "<system") || strings.Contains(text, "<ide_") || strings.Contains(text, "<tool_use_error>") {
		text = addition.ReplaceAllString(text, "")
	}
	return strings.TrimSpace(text)
}

// commandOf reads a typed /name. A prompt that only quotes these tags is no command.
func commandOf(text string) (name, arguments string, typed bool) {
	if !strings.HasPrefix(text, "<command-") {
		return "", "", false
	}
	named := commandName.FindStringSubmatch(text)
	if named == nil {
		return "", "", false
	}
	if given := commandArgs.FindStringSubmatch(text); given != nil {
		arguments = given[1]
	}
	return named[1], arguments, true
}

// pluginOf names the installed plugin that a skill's folder belongs to, if any.
func pluginOf(folder string) string {
	for _, layout := range pluginFolders {
		if found := layout.FindStringSubmatch(strings.ReplaceAll(folder, `\`, "/")); found != nil {
			return found[1]
		}
	}
	return ""
}

func countWords(text string) (count int32) {
	for range strings.FieldsSeq(text) {
		count++
	}
	return count
}
