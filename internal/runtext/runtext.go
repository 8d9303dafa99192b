// Package runtext prepares what a run says for use outside the lake: in a prompt, a terminal or a pull request.
package runtext

import (
	"crypto/md5"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// Omitted stands where text was left out.
const Omitted = "[…]"

// Excerpt redacts s and shortens it to limit characters by leaving out its middle.
// The end of a tool's result is as likely to matter as its start.
func Excerpt(s string, limit int) string {
	return CutMiddle(redact.Text(s), limit)
}

// CutMiddle is Excerpt for text that is redacted already.
func CutMiddle(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	kept := max(limit-utf8.RuneCountInString(Omitted), 0)
	// So many bytes hold the kept characters of either end.
	size := min(kept*utf8.UTFMax, len(s))
	head, tail := []rune(s[:size]), []rune(s[len(s)-size:])
	return string(head[:kept-kept/3]) + Omitted + string(tail[len(tail)-kept/3:])
}

const maxID = 200

// ID is the name under which a run is shown. That is its id, unless the id would be changed on its way to a reader,
// as one that holds an e-mail address is. Then it is a digest, which `runs show` accepts too.
func ID(runID string) string {
	if runID != "" && inert.Commit(redact.Line(runID, maxID)) == runID && runID[0] != '-' && !strings.ContainsAny(runID, `<>"\`) {
		return runID
	}
	sum := md5.Sum([]byte(runID))
	return fmt.Sprintf("md5:%x", sum[:8])
}

var shellWord = regexp.MustCompile(`^\w[\w.:/=+,@%-]*$`)

// ShowCommand is the shell command that prints a run.
func ShowCommand(runID string) string {
	word := ID(runID)
	if !shellWord.MatchString(word) {
		word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return "skillmend runs show " + word
}

// Steps formats a list of step numbers, such as "steps 3, 7". An empty list is the whole run.
func Steps(indexes []int) string {
	var numbers []string
	for _, index := range indexes {
		numbers = append(numbers, strconv.Itoa(index))
	}
	switch len(numbers) {
	case 0:
		return "the whole run"
	case 1:
		return "step " + numbers[0]
	}
	return "steps " + strings.Join(numbers, ", ")
}

// Score formats a score on one line, such as "helpfulness 0.2 (failed): too vague".
func Score(score finding.Score) string {
	text := score.Name
	if score.Value != nil {
		text += fmt.Sprintf(" %g", *score.Value)
	}
	if score.Label != "" {
		text += " " + score.Label
	}
	if score.Passed != nil && *score.Passed {
		text += " (passed)"
	} else if score.Passed != nil {
		text += " (failed)"
	}
	if score.Explanation != "" {
		text += ": " + score.Explanation
	}
	return text
}

// ToolErrorCounts says how widespread a kind of tool error is.
func ToolErrorCounts(kind finding.ToolError) string {
	return fmt.Sprintf("in %s (%s, %d passed)",
		english.Plural(kind.ConversationCount, "conversation", ""), english.Plural(kind.FailedRunCount, "failed run", ""), kind.PassedRunCount)
}

const maxName = 200

// Redacted returns a copy of a run that may leave the lake. Each long text in it has at most limit characters.
func Redacted(run finding.RunDetail, limit int) finding.RunDetail {
	clean := finding.RunDetail{RunSummary: RedactedSummary(run.RunSummary, limit), Scores: []finding.Score{}, Steps: []finding.Step{}}
	for _, s := range run.Scores {
		s.Name, s.Label, s.Explanation = redact.Line(s.Name, maxName), redact.Line(s.Label, maxName), safeExcerpt(s.Explanation, limit)
		clean.Scores = append(clean.Scores, s)
	}
	for _, s := range run.Steps {
		s.ToolName = redact.Line(s.ToolName, maxName)
		s.Content, s.Arguments, s.Result = safeExcerpt(s.Content, limit), safeExcerpt(s.Arguments, limit), safeExcerpt(s.Result, limit)
		clean.Steps = append(clean.Steps, s)
	}
	if d := run.Diagnosis; d != nil {
		clean.Diagnosis = &finding.Diagnosis{
			StepIndex: d.StepIndex, Blame: d.Blame, FaultID: d.FaultID, Model: redact.Line(d.Model, maxName),
			Quote: safeExcerpt(d.Quote, limit), Diagnosis: safeExcerpt(d.Diagnosis, limit),
		}
	}
	return clean
}

// RedactedSummary is Redacted for a run without its steps.
func RedactedSummary(run finding.RunSummary, limit int) finding.RunSummary {
	run.RunID = ID(run.RunID)
	for _, name := range []*string{&run.SkillName, &run.ContextID, &run.TaskID, &run.ConversationID, &run.TraceID, &run.Model, &run.SkillVersion, &run.StepLabel} {
		*name = redact.Line(*name, maxName)
	}
	run.Reason, run.Expected = safeExcerpt(run.Reason, limit), safeExcerpt(run.Expected, limit)
	return run
}

// safeExcerpt also replaces the characters that a terminal would obey.
func safeExcerpt(s string, limit int) string {
	return inert.Text(Excerpt(s, limit))
}

// RedactedFault returns a copy of a fault that may leave the lake.
func RedactedFault(f finding.Fault) finding.Fault {
	f.SkillName, f.ContextID, f.Model = redact.Line(f.SkillName, maxName), redact.Line(f.ContextID, maxName), redact.Line(f.Model, maxName)
	f.Title, f.RunIDs = redact.Line(f.Title, maxName), slices.Clone(f.RunIDs)
	for i, id := range f.RunIDs {
		f.RunIDs[i] = ID(id)
	}
	return f
}
