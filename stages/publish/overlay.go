package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillmend/skillmend/internal/overlays"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

// onOverlay runs do on a proposal that has the status, under the overlay lock. verb names the action in an error.
func (j *job) onOverlay(ctx context.Context, id string, status proposal.Status, verb string, do func(*proposal.Proposal) error) error {
	return j.withOverlays(ctx, func() error {
		p, err := j.store.Get(id)
		if err != nil {
			return err
		}
		if p.Status != status || status != proposal.Draft && p.Overlay == nil {
			return wrongStatus(p, verb)
		}
		return do(p)
	})
}

// overlayFile returns where a context has a skill, or would have it, relative to the overlay directory.
func (j *job) overlayFile(contextID, skillName, fileName string) (string, error) {
	dir := j.Config.Publish.OverlayDir
	path, err := skills.OverlayPath(dir, contextID, fileName)
	if err != nil {
		return "", err
	}
	registry, err := j.registry()
	if err != nil {
		return "", err
	}
	if registry, err = registry.ForContext(dir, contextID); err != nil {
		return "", err
	}
	// An overlay overrides by name, so a person's may be in a file of another name.
	if skill, found := registry.Find(skillName); found && skill.Overlay {
		path = skill.Path
	}
	file, err := filepath.Rel(dir, path)
	return filepath.ToSlash(file), err
}

// globalText returns "" for a skill that has no global file.
func (j *job) globalText(p *proposal.Proposal) (string, error) {
	path, err := j.globalPath(p)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

func (j *job) applyOverlay(ctx context.Context, id, reason string) error {
	if !j.scopes.ByContext {
		return hold("%v", errNoOverlayDir)
	}
	return j.onOverlay(ctx, id, proposal.Draft, "applied", func(p *proposal.Proposal) error {
		file, err := j.overlayFile(p.ContextID, p.SkillName, p.SkillFileName)
		if err != nil {
			return err
		}
		overlay, err := j.readOverlay(file)
		if err != nil {
			return err
		}
		global, err := j.globalText(p)
		if err != nil {
			return err
		}
		switch {
		case overlay == p.ProposedContent:
		case p.FromOverlay && overlay != p.OriginalContent, !p.FromOverlay && overlay != "":
			return conflict(p.OriginalContent, overlay, "the overlay %s is not as it was when the edit was drafted", file)
		case !p.FromOverlay && global != p.OriginalContent:
			return conflict(p.OriginalContent, global, "the global skill has changed since the edit was drafted, and the overlay would hide that")
		}
		c := overlayChange{ID: id, File: file, Before: []byte(overlay), After: []byte(p.ProposedContent), Decision: j.decision(proposal.Applied, reason)}
		c.Decision.Overlay = &proposal.Overlay{File: file, GlobalSum: sum(global), Custom: p.FromOverlay && p.OriginalContent != global}
		siblings, err := j.siblings(p)
		if err != nil {
			return err
		}
		for _, other := range siblings {
			if other.Status == proposal.Promoted {
				return hold("the overlay's proposal %s is waiting for an answer", other.ID)
			}
			if other.Status == proposal.Applied {
				c.Supersedes = append(c.Supersedes, other.ID)
			}
			if overlays.BuildsOn(p, other) {
				c.Decision.Overlay.GlobalSum, c.Decision.Overlay.Custom = other.Overlay.GlobalSum, other.Overlay.Custom
			}
		}
		return j.change(c)
	})
}

// checkUnchanged returns a conflict where a person has changed or removed the overlay that p wrote.
func (j *job) checkUnchanged(p *proposal.Proposal) error {
	text, err := j.readOverlay(p.Overlay.File)
	if err == nil && text != p.ProposedContent {
		return conflict(p.ProposedContent, text, "the overlay %s was changed after the edit was applied", p.Overlay.File)
	}
	return err
}

// textBefore is what the context's overlay held before p, or "" where it had none.
func textBefore(p *proposal.Proposal) string {
	if p.FromOverlay {
		return p.OriginalContent
	}
	return ""
}

// checkRevertible returns a conflict unless the overlay is as p left it, or as p found it.
func (j *job) checkRevertible(p *proposal.Proposal) error {
	if text, err := j.readOverlay(p.Overlay.File); err != nil || text == textBefore(p) {
		return err
	}
	return j.checkUnchanged(p)
}

// revertOverlay gives the context back what it had: the earlier overlay, or the global skill.
func (j *job) revertOverlay(ctx context.Context, id, reason string) error {
	return j.onOverlay(ctx, id, proposal.Applied, "reverted", func(p *proposal.Proposal) error {
		text, err := j.readOverlay(p.Overlay.File)
		if err != nil {
			return err
		}
		c := overlayChange{ID: id, File: p.Overlay.File, Before: []byte(text), After: []byte(textBefore(p)), Decision: j.decision(proposal.Reverted, reason)}
		// A person may have taken the edit out already.
		if text == textBefore(p) || p.EndedAt != nil && text != p.ProposedContent {
			_, err = j.store.Decide(id, c.Decision)
		} else if err = j.checkUnchanged(p); err == nil {
			err = j.change(c)
		}
		if err != nil {
			return err
		}
		return j.restoreEarlier(p)
	})
}

// promoteOverlay offers the global skill all that skillmend put in the overlay, since the overlay goes when that is merged.
func (j *job) promoteOverlay(ctx context.Context, o *offer) error {
	if err := j.onOverlay(ctx, o.p.ID, proposal.Applied, "promoted", j.checkUnchanged); err != nil {
		return err
	}
	siblings, err := j.siblings(o.p)
	if err != nil {
		return err
	}
	if err := j.holdForLostEdit(o.p); err != nil {
		return err
	}
	o.earlier = overlays.Carried(o.p, siblings)
	if overlays.QuotesFailures(o.p) || slices.ContainsFunc(o.earlier, overlays.QuotesFailures) {
		if !j.manual {
			return hold("the overlay quotes its context's failures or its users' words, so only `skillmend proposals promote %s` offers it to all", o.p.ID)
		}
		j.Log.Warnf("the edit quotes failures or users' words of the context %s, which every context will read once it is merged", o.p.ContextID)
	}
	for _, p := range o.earlier {
		j.Log.Infof("The promotion also carries the earlier edit %s.", p.ID)
	}
	return j.deliver(ctx, o)
}

// retireOverlay records the merge of a promotion, and removes its overlay unless that would lose a person's text.
func (j *job) retireOverlay(ctx context.Context, id string, merge proposal.Decision) error {
	return j.onOverlay(ctx, id, proposal.Promoted, "merged", func(p *proposal.Proposal) error {
		text, err := j.readOverlay(p.Overlay.File)
		if err != nil {
			return err
		}
		if text == "" || text != p.ProposedContent || p.Overlay.Custom {
			_, err = j.store.Decide(id, merge)
			return err
		}
		return j.change(overlayChange{ID: id, File: p.Overlay.File, Before: []byte(text), Decision: merge})
	})
}
