package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/forge"
)

// recognize returns the proposal of a pull request that the record lacks, or nil where it is not ours or has lost its marker.
func (f *follower) recognize(ctx context.Context, pull forge.Pull) (*proposal.Proposal, error) {
	name := ownBranch.FindStringSubmatch(pull.Branch)
	if name == nil {
		return nil, nil
	}
	if trusted, err := f.client.Trusts(ctx, pull); !trusted {
		if err == nil && pull.Open {
			f.Log.Warnf("%s looks like skillmend's but comes from outside the repository's team, so it is ignored", pull.URL)
		}
		return nil, err
	}
	if pull.Open {
		f.stillOpen[pull.URL] = name[1]
	}
	if m, found := readMarker(pull.Body); found && m.Branch == pull.Branch {
		return f.adopt(ctx, pull, m)
	}
	return nil, nil
}

// adopt records a trusted pull request that the record lacks, and returns its proposal with that offer waiting.
// It returns nil for one that is about no skill or proposal known here.
func (f *follower) adopt(ctx context.Context, pull forge.Pull, m marker) (*proposal.Proposal, error) {
	offered := m.Kind.decision(proposal.Decision{By: systemActor, At: m.At}, placeOf(pull))
	p, err := f.store.Get(m.ID)
	switch known := err == nil; {
	case !known && !errors.Is(err, proposal.ErrNotFound):
		return nil, err
	case known && p.SkillName == m.Skill && m.Kind.accepts(p):
		// A run opened it, but never got the forge's response.
		if pull.Open && m.Kind != revert && !f.run.DryRun {
			f.addLabelsAndReviewers(ctx, pull)
		}
		return f.store.Decide(p.ID, offered)
	case m.Kind == revert:
		return nil, nil
	case known:
		// Its proposal was decided without knowledge of this pull request, so that gets a new proposal.
		m.Kind, m.ID = mend, sum(pull.URL)[:12]
	}
	return f.rebuild(pull, m)
}

// rebuild makes a proposal from its marker. The skill's file is looked up here, never taken from the marker.
func (f *follower) rebuild(pull forge.Pull, m marker) (*proposal.Proposal, error) {
	registry, err := f.registry()
	if err != nil {
		return nil, err
	}
	skill, found := registry.Find(m.Skill)
	if !found {
		return nil, nil
	}
	path, err := filepath.Rel(f.Config.Dir, skill.Path)
	if err != nil {
		return nil, err
	}
	p := proposal.Proposal{
		ID: m.ID, SkillName: m.Skill, SkillFileName: skill.FileName, SkillPath: filepath.ToSlash(path),
		OriginalContent: string(m.Before), ProposedContent: string(m.After), Edits: m.Edits, MaxTurns: m.MaxTurns,
		ChangeSummary: m.Summary, Author: m.Author, CreatedAt: m.CreatedAt, Evidence: m.Evidence,
	}
	if m.Kind == promote {
		if err := f.findOverlay(&p, m); err != nil {
			return nil, err
		}
	}
	// A promotion whose context is not here is an offer like any other.
	if p.ContextID == "" {
		m.Kind = mend
	}
	offered := proposal.Decision{By: systemActor, At: m.At, Reason: "recovered from its pull request"}
	p.Decisions = append(p.Decisions, m.Kind.decision(offered, placeOf(pull)))
	f.rebuilt[p.ID] = true
	return f.store.Create(p)
}

// findOverlay gives a recovered promotion its context and its overlay, where the overlay directory has that context.
func (f *follower) findOverlay(p *proposal.Proposal, m marker) error {
	contexts, err := os.ReadDir(f.Config.Publish.OverlayDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range contexts {
		if contextSum(m.ID, entry.Name()) != m.ContextSum {
			continue
		}
		file, err := f.overlayFile(entry.Name(), p.SkillName, p.SkillFileName)
		if err != nil {
			return err
		}
		text, err := f.readOverlay(file)
		if sum(text) == m.OverlaySum {
			p.ProposedContent = text
		}
		p.ContextID = entry.Name()
		overlay := &proposal.Overlay{File: file, GlobalSum: sum(p.OriginalContent)}
		p.Decisions = []proposal.Decision{{Status: proposal.Applied, By: systemActor, At: *m.LiveAt, Overlay: overlay}}
		return err
	}
	return nil
}
