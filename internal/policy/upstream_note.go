package policy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/redact"
)

const (
	// notesFolder is in the data directory.
	notesFolder = "upstream"
	// A note lists at most maxListed kinds of failure and of tool error, and quotes maxQuoted characters of each.
	maxListed = 10
	maxQuoted = 500
)

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// skipWithNote skips a skill that someone else maintains, and writes its evidence as a note for them. The note is sent nowhere.
func (p *pass) skipWithNote(ctx context.Context, d *dueSkill, reason string) {
	evidence, err := p.Findings.Evidence(ctx, finding.Subject{Scope: d.Scope, SkillName: d.rate.SkillName})
	if err != nil {
		p.fail(ctx, d.rate, err)
		return
	}
	// Names come from telemetry, so they are sanitised for the path. The hash tells apart those that end up the same.
	slug := strings.Trim(notInFileName.ReplaceAllString(redact.Text(d.rate.SkillName), "-"), "-")
	sum := sha256.Sum256([]byte(d.rate.ContextID + "\x00" + d.rate.SkillName))
	path := filepath.Join(p.run.Config.Data, notesFolder, strings.TrimPrefix(fmt.Sprintf("%.64s-%x.md", slug, sum[:3]), "-"))
	if err = os.MkdirAll(filepath.Dir(path), lake.DirMode); err == nil {
		err = renameio.WriteFile(path, []byte(upstreamNote(d.rate.SkillName, d.concerns, evidence)), lake.FileMode)
	}
	if err != nil {
		p.fail(ctx, d.rate, fmt.Errorf("write a note for its maintainers: %w", err))
		return
	}
	if short, err := filepath.Rel(p.run.Config.Dir, path); err == nil && filepath.IsLocal(short) {
		path = short
	}
	p.skip(d.rate, reason+"; a note to file upstream is in "+path)
}

func upstreamNote(skillName string, raised []finding.Concern, e finding.Evidence) string {
	code := func(text string) string { return inert.MarkdownCode(redact.Line(text, maxQuoted)) }
	var b strings.Builder
	b.WriteString("<!-- Read this before you file it: it quotes what people said and what tools printed. Only known forms of secrets are hidden. -->\n\n")
	fmt.Fprintf(&b, "# %s %s\n\n", code(skillName), inert.Markdown(concerns.Counts(raised[0])))
	fmt.Fprintf(&b, "These are our runs of the skill from %s to %s.", e.Window.Start.UTC().Format(time.DateOnly), e.Window.End.UTC().Format(time.DateOnly))
	for _, c := range raised[1:] {
		fmt.Fprintf(&b, " It also %s.", inert.Markdown(concerns.Counts(c)))
	}
	var models []string
	for _, run := range slices.Concat(e.FailedRuns, e.PassedRuns) {
		if run.Model != "" && !slices.Contains(models, code(run.Model)) {
			models = append(models, code(run.Model))
		}
	}
	if len(models) > 0 {
		fmt.Fprintf(&b, " They ran on %s.", english.WordSeries(models, "and"))
	}
	if e.Rate.InferredCount > 0 {
		b.WriteString(" Outcomes are inferred from transcripts: a run failed when a person stopped or corrected it, and said why.")
	}
	b.WriteString("\n")
	if len(e.Clusters) > 0 {
		b.WriteString("\n## What went wrong\n\n")
	}
	for _, c := range e.Clusters[:min(len(e.Clusters), maxListed)] {
		fmt.Fprintf(&b, "- %s: %s\n", english.Plural(c.FailureCount, "run", ""), code(slices.Concat(c.Examples, []string{c.Pattern})[0]))
	}
	// One conversation's error is rarely the skill's, and says most about the project.
	recurring := slices.DeleteFunc(slices.Clone(e.ToolErrors), func(t finding.ToolError) bool { return t.ConversationCount < 2 })
	if len(recurring) > 0 {
		b.WriteString("\n## Tool errors that recur\n\n")
	}
	for _, t := range recurring[:min(len(recurring), maxListed)] {
		fmt.Fprintf(&b, "- %s, in %d conversations: %s\n", code(t.ToolName), t.ConversationCount, code(t.Example))
	}
	return b.String()
}
