package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// kind is what an offer does to the global skill.
type kind string

const (
	mend    kind = "mend"
	promote kind = "promote"
	revert  kind = "revert"
)

// offer is a change to a global skill, for people to take or turn down.
type offer struct {
	kind   kind
	p      *proposal.Proposal
	reason string
	// quoteRuns is publish.quote_runs.
	quoteRuns bool
	// impact is what later runs said, where that is known.
	impact *finding.Impact
	// earlier are the edits, oldest first, that a promoted overlay held before p's.
	earlier []*proposal.Proposal
	// name, before and after are the file and its texts. computeChange sets them.
	name, before, after string
}

// errDone means that the skill is already as the offer would leave it.
var errDone = errors.New("nothing to change")

// computeChange computes the change against the file as it is today, which a person may have edited since the proposal.
func (o *offer) computeChange(ctx context.Context, path, name, today string) (err error) {
	o.name, o.before = name, today
	if o.kind == revert {
		o.after, err = undo(ctx, o.p, path, today)
		return err
	}
	if holds(o.p, path, today) {
		return errDone
	}
	o.after = today
	for _, p := range append(slices.Clone(o.earlier), o.p) {
		if o.after, err = redo(p, path, o.after); err != nil {
			return err
		}
	}
	return nil
}

// redo makes a proposal's edits in a later text of its skill.
func redo(p *proposal.Proposal, path, text string) (string, error) {
	switch {
	case text == p.OriginalContent:
		return p.ProposedContent, nil
	case holds(p, path, text):
		return text, nil
	}
	edited, err := edit(path, text, p.Edits, p.MaxTurns)
	if err != nil {
		return "", conflict(p.OriginalContent, text, "the global skill differs from the text that was edited, and the edit does not fit it: %v", err)
	}
	return edited, nil
}

// undo takes a proposal's edits out of a later text of its skill, and keeps every other change.
func undo(ctx context.Context, p *proposal.Proposal, path, text string) (string, error) {
	if p.ProposedContent != "" {
		merged, clean, err := git.Merge(ctx, text, p.ProposedContent, p.OriginalContent)
		switch {
		case text == p.ProposedContent:
			return p.OriginalContent, nil
		case err != nil:
			return "", err
		case clean && merged == text:
			return "", errDone
		case clean:
			return merged, nil
		}
	}
	// Lines clash as soon as a person has raised the version or written next to the edit. The edits are finer than lines.
	var inverse []proposal.Edit
	for _, e := range p.Edits {
		if strings.TrimSpace(e.New) == "" {
			return "", conflict(p.ProposedContent, text, "the global skill was changed where the edit took text out")
		}
		if e.Old == "" {
			e.New = strings.TrimSpace(e.New)
		}
		inverse = append(inverse, proposal.Edit{Old: e.New, New: e.Old})
	}
	var maxTurns *int
	if original, err := skills.Parse(path, p.OriginalContent); err == nil && p.MaxTurns != nil && original.MaxTurns > 0 {
		maxTurns = &original.MaxTurns
	}
	undone, err := edit(path, text, inverse, maxTurns)
	if err != nil {
		return "", conflict(p.ProposedContent, text, "the global skill was changed where the edit is: %v", err)
	}
	return undone, nil
}

func edit(path, text string, edits []proposal.Edit, maxTurns *int) (string, error) {
	skill, err := skills.Parse(path, text)
	if err != nil {
		return "", err
	}
	if skill, err = skill.Apply(edits, maxTurns); err != nil {
		return "", err
	}
	return skill.Content, nil
}

// holds tells whether a text of the skill has the proposal's edits in it.
func holds(p *proposal.Proposal, path, text string) bool {
	words := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	shows := func(text string) bool {
		skill, err := skills.Parse(path, text)
		if err != nil || p.MaxTurns != nil && skill.MaxTurns != *p.MaxTurns {
			return false
		}
		instructions := words(skill.Instructions)
		return !slices.ContainsFunc(p.Edits, func(e proposal.Edit) bool {
			from, to := words(e.Old), words(e.New)
			return !strings.Contains(instructions, to) || !strings.Contains(to, from) && strings.Contains(instructions, from)
		})
	}
	return text == p.ProposedContent || len(p.Edits) > 0 && shows(text) && !shows(p.OriginalContent)
}

// conflict shows how a file that was expected to hold one text came to hold another.
func conflict(expected, found, format string, args ...any) error {
	return &proposal.ConflictError{Reason: redact.Text(fmt.Sprintf(format, args...)), Diff: readableDiff("expected", "found", expected, found)}
}

func readableDiff(fromName, toName, from, to string) string {
	return redact.Text(udiff.Unified(fromName, toName, skills.Text(from), skills.Text(to)))
}

const branchPrefix = "skillmend/"

var (
	notInBranch = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	// ownBranch has the slug as its group.
	ownBranch = regexp.MustCompile(`^` + branchPrefix + `(.+)-[0-9a-f]{8}$`)
)

// slug is a skill's name as part of a branch's.
func slug(skill string) string {
	return fmt.Sprintf("%.64s", cmp.Or(strings.Trim(notInBranch.ReplaceAllString(skill, "-"), "-"), "skill"))
}

// branch is the offer's nth choice of a name. The same change gets the same names, so a push whose record was lost is found again.
func (o *offer) branch(n int) string {
	return fmt.Sprintf("%s%s-%.8s", branchPrefix, slug(o.p.SkillName), sum(fmt.Sprintf("%s %q %q %q %d", o.kind, o.name, o.before, o.after, n)))
}

func sum(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// accepts tells whether an offer of this kind can be made for a proposal that stands as p does.
func (k kind) accepts(p *proposal.Proposal) bool {
	switch k {
	case mend:
		return p.Status == proposal.Draft
	case promote:
		return p.Status == proposal.Applied
	default:
		return p.Status == proposal.Merged && (p.Revert == nil || !p.Revert.Open)
	}
}

// place is where an offer was made.
type place struct {
	branch, url, patch string
	number             int
}

// decision adds to d that an offer of this kind was made at a place.
func (k kind) decision(d proposal.Decision, at place) proposal.Decision {
	if k == revert {
		d.Revert = &proposal.Revert{Branch: at.branch, PRURL: at.url, PRNumber: at.number, Patch: at.patch, Open: true}
		return d
	}
	d.Status = proposal.Proposed
	if k == promote {
		d.Status = proposal.Promoted
	}
	d.Branch, d.PRURL, d.PRNumber, d.Patch = at.branch, at.url, at.number, at.patch
	return d
}
