package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/timeline"
)

// removal is how a merged edit left the global skill.
type removal struct {
	status proposal.Status
	// commit is empty, and at is zero, where they are not known.
	commit string
	at     time.Time
}

// followMerged ends each merged edit that the global skill no longer holds. It needs gitLock.
func (j *job) followMerged(ctx context.Context) error {
	all, err := j.store.List()
	merged := slices.DeleteFunc(all, func(p *proposal.Proposal) bool { return p.Status != proposal.Merged })
	if err != nil || len(merged) == 0 {
		return err
	}
	paths := make([]string, len(merged))
	for i, p := range merged {
		// The base may still have a file that the checkout lacks.
		if paths[i], err = j.globalPath(p); err != nil {
			paths[i] = j.recordedPath(p)
		}
	}
	files := j.timeline().Read(ctx, paths)
	var failures []error
	for i, p := range merged {
		r, err := j.findRemoval(ctx, p, paths[i], files[paths[i]])
		if r != nil {
			err = j.recordRemoval(ctx, p, *r)
		}
		failures = append(failures, wrapWithProposal(p, err))
	}
	return errors.Join(failures...)
}

// findRemoval returns nil where the edit is there, and where nothing shows that it is gone, as in a clone that is behind.
func (j *job) findRemoval(ctx context.Context, p *proposal.Proposal, path string, file timeline.File) (*removal, error) {
	m, merge := newMatcher(p, path), lastDecision(p, proposal.Merged)
	if p.Patch != "" {
		return removalFromFile(m, path)
	}
	// The analysis warns of a history that cannot be read.
	if file.Missing != nil && merge.Base == "" || file.Repo.Root == "" {
		return nil, nil
	}
	if merge.Base != "" && merge.Base != file.Ref && file.Repo.Has(ctx, merge.Base) {
		var err error
		if file, err = j.timeline().ReadRef(ctx, merge.Base, path); err != nil {
			return nil, err
		}
	}
	versions := file.Versions
	if len(versions) == 0 {
		return nil, nil
	}
	a, arrived := m.findArrival(versions, nil)
	if arrived {
		m = m.asMerged(versions, a)
	}
	// end is the first of the newest versions that all lack the edit.
	end := len(versions)
	for end > 0 && (!arrived || end > a.last+1) && m.goneFrom(versions[end-1].Name, versions[end-1].Text) {
		end--
	}
	if end == len(versions) {
		return nil, nil
	}
	v, newest := versions[end], versions[len(versions)-1]
	if arrived || end > 0 && v.LiveAt.After(merge.At) {
		return &removal{m.endStatus(v.Name, versions[end-1].Text, v.Text), v.ID, v.LiveAt}, nil
	}
	// No commit shows the edit, since the clone is shallow or behind, or the branch was rewritten.
	_, current := j.fetched[file.Repo.Root]
	rewritten := merge.Base == file.Ref && merge.Commit != "" && file.Repo.Has(ctx, merge.Commit)
	if current && p.PRNumber != 0 || rewritten || file.Shallow && versions[0].LiveAt.After(merge.At) {
		return &removal{status: m.endStatus(newest.Name, p.ProposedContent, newest.Text)}, nil
	}
	return nil, nil
}

// removalFromFile is for an edit that came as a patch. A missing file may be on a volume that is not mounted.
func removalFromFile(m matcher, path string) (*removal, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil || !m.goneFrom(path, string(text)) {
		return nil, err
	}
	return &removal{status: m.endStatus(path, m.p.ProposedContent, string(text))}, nil
}

func (j *job) recordRemoval(ctx context.Context, p *proposal.Proposal, r removal) error {
	d := proposal.Decision{Status: r.status, By: systemActor, At: j.clamp(r.at, p), Commit: r.commit, Reason: "the global skill no longer holds the edit"}
	if r.commit != "" && r.status == proposal.Reverted {
		d.Reason = fmt.Sprintf("commit %.7s took the edit out", r.commit)
	} else if r.commit != "" {
		d.Reason = fmt.Sprintf("commit %.7s rewrote the edit", r.commit)
	}
	if at, found := waiting(p); found {
		// Its revert is no longer needed. A pull request waits for a run that can close it.
		if at.number != 0 {
			if j.run.DryRun || j.open == nil {
				return nil
			}
			if err := j.client.Close(ctx, at.number); err != nil {
				return err
			}
			delete(j.open, at.url)
		}
		closed := *p.Revert
		closed.Open, d.Revert = false, &closed
	}
	if _, err := j.store.Decide(p.ID, d); err != nil {
		return err
	}
	if !j.rebuilt[p.ID] {
		j.addEvent(string(d.Status), p, "", "counts as %s, since %s", d.Status, d.Reason)
	}
	return nil
}
