// Package publish delivers proposals as overlays, pull requests, branches or patch files, and
// tracks each until it is merged, declined or reverted.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/stages/publish/internal/forge"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
	"github.com/skillmend/skillmend/stages/publish/internal/timeline"
)

// systemActor is the name recorded for automatic decisions.
const systemActor = "skillmend"

// Publisher acts on the proposals of one data directory. It is safe for concurrent use, and needs no writer's lock.
type Publisher struct {
	Config *config.Config
	// Token is the forge's, or empty.
	Token string
	// APIURL stands in for an empty publish.api_url. Where both are empty, the forge is github.com.
	APIURL string
	Log    *runner.Log
	// Now is the clock of decisions made outside a run.
	Now func() time.Time
	// Skills loads the global skills.
	Skills func() (*skills.Registry, error)
	// Impacts returns the verdicts of the last analysis.
	Impacts func(context.Context) ([]finding.Impact, error)
	// Flagged, unless nil, returns the skills that this run's analysis flags. Earlier drafts for other skills are held back.
	// Without it, after an analysis, the skills in the run's summary count as flagged.
	Flagged func(context.Context) ([]finding.Rate, error)
}

// Desk is the former name of Publisher.
//
// Deprecated: Use Publisher.
type Desk = Publisher

// job is one step or one decision, with what it has learned so far.
type job struct {
	*Publisher
	run    *runner.Run
	scopes finding.Scopes
	by     string
	// manual tells that a person makes the decision, and so may overrule earlier ones.
	manual   bool
	data     lake.Dir
	store    *proposal.Store
	registry func() (*skills.Registry, error)
	client   *forge.Client
	remotes  map[git.Repo]*git.Remote
	// open has the skill of each open pull request of ours, by address. It is nil until the forge was asked.
	open map[string]string
	// fetched has the clones, by their roots, into which this job has fetched the forge's base.
	fetched map[string]timeline.Tip
	// rebuilt has the ids of the proposals that this job recovered from the forge. Their earlier events are not reported.
	rebuilt map[string]bool
	// ids has the proposals of each context and skill. It is nil until needed.
	ids map[[2]string][]string
	// flagged holds the result of Flagged, by context and skill. It is nil until needed.
	flagged map[[2]string]bool
}

func (pub *Publisher) start(run *runner.Run, by string) *job {
	data := lake.Dir{Path: pub.Config.Data}
	scopes := pub.Config.Scopes()
	scopes.OnlyContextID = run.ContextID
	return &job{
		Publisher: pub, run: run, scopes: scopes, by: by, data: data, store: proposal.NewStore(data),
		registry: sync.OnceValues(pub.Skills), remotes: map[git.Repo]*git.Remote{}, rebuilt: map[string]bool{},
	}
}

// inScope tells whether the run, which may be limited to one context, is to act on p.
func (j *job) inScope(p *proposal.Proposal) bool {
	return j.scopes.Include(p.ContextID)
}

// siblings returns the proposals of p's scope and skill as they stand now, newest first.
// The whole store is read once a job, and not once for each of a thousand contexts.
func (j *job) siblings(p *proposal.Proposal) ([]*proposal.Proposal, error) {
	if j.ids == nil {
		all, err := j.store.List()
		if err != nil {
			return nil, err
		}
		j.ids = map[[2]string][]string{}
		for _, other := range all {
			key := [2]string{other.ContextID, other.SkillName}
			j.ids[key] = append(j.ids[key], other.ID)
		}
	}
	var found []*proposal.Proposal
	for _, id := range j.ids[[2]string{p.ContextID, p.SkillName}] {
		other, err := j.store.Get(id)
		if err != nil {
			return nil, err
		}
		found = append(found, other)
	}
	return found, nil
}

// decision is one that this job makes now.
func (j *job) decision(status proposal.Status, reason string) proposal.Decision {
	return proposal.Decision{Status: status, By: j.by, At: j.run.AsOf, Reason: reason}
}

// addEvent adds an event to the run's summary. Its message is "Proposal ID for SKILL", followed by format.
func (j *job) addEvent(kind string, p *proposal.Proposal, address, format string, args ...any) {
	j.run.Summary.Events = append(j.run.Summary.Events, runner.Event{
		Kind: kind, ProposalID: p.ID, SkillName: p.SkillName, ContextID: p.ContextID, URL: address,
		Message: fmt.Sprintf("Proposal %s for %s %s.", p.ID, subject(p), fmt.Sprintf(format, args...)),
	})
}

func subject(p *proposal.Proposal) string {
	if p.ContextID == "" {
		return p.SkillName
	}
	return p.SkillName + " in context " + p.ContextID
}

// wrapWithProposal wraps an error with the proposal's skill and id. It returns nil for nil.
func wrapWithProposal(p *proposal.Proposal, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s (proposal %s): %w", subject(p), p.ID, err)
}

// The locks. Code that needs both takes gitLock first, so a revert of an overlay never waits for the network.
const (
	gitLock     = ".git.lock"
	overlayLock = ".overlay.lock"
)

func (j *job) locked(ctx context.Context, name string, do func() error) error {
	if err := os.MkdirAll(j.data.Proposals(), lake.DirMode); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(j.data.Proposals(), name), flock.SetPermissions(lake.FileMode))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return do()
}

// recordedPath is where a proposal's global skill was when the edit was drafted.
func (j *job) recordedPath(p *proposal.Proposal) string {
	path := filepath.FromSlash(p.SkillPath)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(j.Config.Dir, path)
}

// globalPath returns the file of a proposal's global skill, also where it has moved since.
func (j *job) globalPath(p *proposal.Proposal) (string, error) {
	path := j.recordedPath(p)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return path, nil
	}
	registry, err := j.registry()
	if err != nil {
		return "", err
	}
	if skill, found := registry.Find(p.SkillName); found {
		return skill.Path, nil
	}
	return "", fmt.Errorf("the global skill %s: %w", cmp.Or(p.SkillPath, p.SkillName), fs.ErrNotExist)
}

var errNoToken = errors.New("it must hold the forge's token, since publish.repo is set")

func (j *job) credential() (git.Credential, error) {
	api, err := url.Parse(cmp.Or(j.Config.Publish.APIURL, j.APIURL, "https://api.github.com/"))
	if err != nil {
		return git.Credential{}, fmt.Errorf("the forge's address: %w", err)
	}
	if j.Token == "" {
		return git.Credential{}, fmt.Errorf("the environment variable %s is empty: %w", j.Config.Publish.TokenEnv, errNoToken)
	}
	return git.Credential{Token: j.Token, API: api}, nil
}

// forge is only for jobs with publish.repo.
func (j *job) forge() (*forge.Client, error) {
	if j.client == nil {
		credential, err := j.credential()
		if err != nil {
			return nil, err
		}
		j.client = forge.New(credential.API, j.Config.Publish.Repo, j.Token)
		j.client.Wait = func(ctx context.Context, d time.Duration, why error) error {
			j.Log.Infof("The forge needs another try in %s: %v", d.Round(time.Second/2), why)
			return forge.Sleep(ctx, d, why)
		}
	}
	return j.client, nil
}

func (j *job) remote(ctx context.Context, repo git.Repo) (*git.Remote, error) {
	if remote := j.remotes[repo]; remote != nil {
		return remote, nil
	}
	credential, err := j.credential()
	if err != nil {
		return nil, err
	}
	remote, err := repo.Remote(ctx, j.Config.Publish.Remote, credential)
	if err == nil {
		j.remotes[repo] = remote
	}
	return remote, err
}
