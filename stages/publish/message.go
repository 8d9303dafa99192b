package publish

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// How many characters of untrusted text are shown.
const (
	nameLimit   = 80
	reasonLimit = 200
	proseLimit  = 1500
)

// How many rows of each list are shown.
const (
	maxPatterns    = 8
	maxCitations   = 12
	maxSignals     = 10
	maxEvaluations = 30
)

func quote(s string, limit int) string {
	return redact.Line(s, limit)
}

func first[T any](items []T, limit int) []T {
	return items[:min(len(items), limit)]
}

func day(t time.Time) string {
	return t.UTC().Format(time.DateOnly)
}

// ownSubject matches a title, which a squash merge turns into the subject of a commit by someone else.
var ownSubject = regexp.MustCompile(`^(WIP: )?skillmend: (mend|promote|revert) `)

// title is the pull request's, and the commit's subject.
func (o *offer) title() string {
	skill := inert.Commit(quote(o.p.SkillName, nameLimit))
	switch o.kind {
	case mend:
		return fmt.Sprintf("skillmend: mend %s, %s", skill, titleReason(o.p.Evidence))
	case promote:
		return fmt.Sprintf("skillmend: promote an edit to %s that one context has tried", skill)
	default:
		return fmt.Sprintf("skillmend: revert an edit to %s", skill)
	}
}

// impactCounts is a clause without a full stop.
func impactCounts(i *finding.Impact) string {
	return fmt.Sprintf("%d of %d runs %s before the edit (%.0f%%), and %d of %d after it (%.0f%%)",
		i.BeforeFailureCount, i.BeforeTotalCount, i.Event(), 100*i.BeforeRate, i.AfterFailureCount, i.AfterTotalCount, 100*i.AfterRate)
}

// lead says why the offer is made. skill is the skill's name, made inert, and quoted makes other telemetry so.
func (o *offer) lead(skill string, quoted func(string, int) string) string {
	p := o.p
	var text string
	switch o.kind {
	case mend:
		if text = skill + " " + concernCounts(p.Evidence, quoted); p.Proven() {
			return o.replayText() + " " + text
		}
		return text
	case promote:
		text = fmt.Sprintf("In one context, %s %s This edit has been live there since %s, and is now offered to all.", skill, concernCounts(countsOnly(p.Evidence), quoted), day(*p.LiveAt))
		if len(o.earlier) > 0 {
			text += fmt.Sprintf(" It comes with the earlier edits that it was tried on top of: %d.", len(o.earlier))
		}
	case revert:
		text = fmt.Sprintf("This undoes proposal %s for %s, live since %s.", p.ID, skill, day(*p.LiveAt))
	}
	if o.impact == nil {
		return text + " Its effect has not been measured."
	}
	text = fmt.Sprintf("%s The verdict of later runs is \"%s\": %s.", text, strings.ReplaceAll(string(o.impact.Verdict), "_", " "), impactCounts(o.impact))
	return strings.Join(append([]string{text}, o.impact.Notes()...), " ")
}

// authorship says who wrote the edit. name makes a model's name inert.
func (o *offer) authorship(name func(string) string) string {
	if o.p.Author != proposal.RulesAuthor {
		return "Written by the model " + name(quote(o.p.Author, nameLimit)) + "."
	}
	if o.p.Proven() {
		return "Written by rules, with no model."
	}
	return "Written by rules, with no model: the built-in editor lists recurring failure patterns in the skill, and does not diagnose them."
}

// checks says what was checked, ahead of any evaluations. name makes a guard's name inert.
func (o *offer) checks(name func(string) string) string {
	var sentences []string
	switch replay := o.p.Replay; {
	case replay.HasCases():
		// The lead of a proven edit has its counts.
		if !replay.Proven || o.kind != mend {
			sentences = append(sentences, o.replayText())
		}
		sentences = append(sentences, "Logged runs were replayed on the old and the new skill with "+name(quote(replay.Model, nameLimit))+", and with no live tool.")
	case len(o.evaluations()) > 0:
		sentences = append(sentences, o.replayText())
	default:
		sentences = append([]string{"The edit was not evaluated, and is not proven: nothing ran the old and the new skill side by side."}, replay.Notes()...)
	}
	if len(o.evaluations()) > 0 {
		sentences = append(sentences, "The old and the new skill were evaluated side by side; higher is better.")
	}
	text := strings.Join(sentences, " ")
	if v := o.p.Verification; v != nil && len(v.Guards) > 0 {
		text += " Checks by code passed: " + name(quote(strings.Join(v.Guards, ", "), proseLimit)) + "."
	}
	return text
}

// replayText says whether the edit is proven, in counts alone.
func (o *offer) replayText() string {
	return strings.Join(append([]string{o.p.Replay.Headline()}, o.p.Replay.Notes()...), " ")
}

// brokenCommands show the runs whose cases the edit broke.
func (o *offer) brokenCommands() (commands []string) {
	for _, id := range first(o.p.Replay.BrokenRuns(), maxEvaluations) {
		commands = append(commands, runtext.ShowCommand(id))
	}
	return commands
}

func score(value float64, trials int) string {
	if trials == 0 {
		return fmt.Sprintf("%.4g", value)
	}
	return fmt.Sprintf("%g of %d", value, trials)
}

// An archive's ids are Unix seconds or YYYYMMDDhhmmss.
var entryID = regexp.MustCompile(`^(\d{10}|\d{14})$`)

func source(s proposal.Signal) string {
	if entryID.MatchString(s.TraceID) {
		return "archive entry"
	}
	return "trace"
}

// commitMessage holds the evidence too, since a branch may be all that a reviewer gets.
// Quoted text is indented, so that none of it can pass for a trailer.
func (o *offer) commitMessage() string {
	p := o.p
	plain := func(s string, limit int) string { return inert.Commit(quote(s, limit)) }
	parts := []string{o.title(), wrap(o.lead(plain(p.SkillName, nameLimit), plain), "")}
	section := func(title string, lines ...string) {
		if text := strings.Join(lines, "\n"); strings.TrimSpace(text) != "" {
			parts = append(parts, title+":\n"+text)
		}
	}
	if o.kind == mend {
		public := o.public()
		var patterns, toolErrors, citations, signals []string
		for _, pattern := range first(public.patterns, maxPatterns) {
			patterns = append(patterns, fmt.Sprintf("  %d x %s", pattern.FailureCount, plain(pattern.Pattern, reasonLimit)))
		}
		for _, s := range first(public.signals, maxSignals) {
			line := fmt.Sprintf("  %s %s: %s", source(s), plain(s.TraceID, nameLimit), plain(s.Outcome+" "+s.Reason, reasonLimit+10))
			if s.RunID != "" {
				line += "\n    " + runtext.ShowCommand(s.RunID)
			}
			signals = append(signals, line)
		}
		for _, kind := range first(p.ToolErrors, maxPatterns) {
			toolErrors = append(toolErrors, fmt.Sprintf("  %s %s: %s", plain(kind.ToolName, nameLimit), runtext.ToolErrorCounts(kind), plain(kind.Pattern, reasonLimit)))
		}
		for _, c := range first(p.Citations, maxCitations) {
			citations = append(citations, fmt.Sprintf("  %s, %s: %s", plain(c.Outcome, nameLimit), runtext.Steps(c.Steps), runtext.ShowCommand(c.RunID)))
		}
		var broken []string
		for _, command := range o.brokenCommands() {
			broken = append(broken, "  "+command)
		}
		section("Cases that it broke", broken...)
		section("The fault", wrap(faultSentence(public.fault, plain), "  "))
		section("What fails", patterns...)
		section("Tool errors", toolErrors...)
		section("Why", wrap(plain(public.diagnosis, proseLimit), "  "))
		section("Runs that the edit rests on", citations...)
		section("What changed", wrap(plain(public.summary, proseLimit), "  "))
		section("Failed runs", signals...)
	}
	if o.kind != revert {
		lines := []string{wrap(o.authorship(inert.Commit), "  "), wrap(o.checks(inert.Commit), "  ")}
		for _, e := range first(o.evaluations(), maxEvaluations) {
			lines = append(lines, fmt.Sprintf("  - %s: old %s, new %s", plain(e.Kind+" "+e.Name, nameLimit), score(e.OldScore, e.Trials), score(e.NewScore, e.Trials)))
		}
		section("What was checked", lines...)
	}
	return strings.Join(append(parts, trailer+p.ID), "\n\n") + "\n"
}

func (o *offer) evaluations() []proposal.Evaluation {
	if o.p.Verification == nil {
		return nil
	}
	return o.p.Verification.Evaluations
}

// wrap breaks text between words, at the width that git's tools expect.
func wrap(text, indent string) string {
	const width = 72
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n")
}
