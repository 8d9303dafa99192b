package publish

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
	"github.com/skillmend/skillmend/stages/publish/internal/timeline"
)

// tipsPath is the file in which Sync records the fetched tip of the forge's base branch, since its fetch updates no local ref.
func (j *job) tipsPath() string { return filepath.Join(j.data.Cache(), "base-tips.json") }

// timeline returns the reader of the skills' past.
func (j *job) timeline() timeline.Reader {
	settings := j.Config.Publish
	reader := timeline.Reader{Remote: settings.Remote, Base: settings.Base}
	reader.Home, _, _ = git.Enclosing(filepath.Join(j.Config.Dir, config.FileName))
	if text, err := os.ReadFile(j.tipsPath()); err == nil && settings.Repo != "" {
		_ = json.Unmarshal(text, &reader.Fetched) // Without this cache the clone's own branches are read.
	}
	return reader
}

// fetchBases brings the forge's base into each clone of it that holds skills, and sets j.fetched.
func (j *job) fetchBases(ctx context.Context) error {
	registry, err := j.registry()
	if err != nil {
		j.Log.Warnf("the newest changes to the skills are not known: %v", err)
		return nil
	}
	settings, home := j.Config.Publish, j.timeline().Home
	tips, seen := map[string]timeline.Tip{}, map[git.Repo]bool{}
	for _, skill := range registry.All() {
		repo, _, found := git.Enclosing(skill.Path)
		if !found || seen[repo] {
			continue
		}
		if seen[repo] = true; repo != home && repo.Elsewhere(ctx, settings.Remote, settings.Repo) {
			continue
		}
		var tip timeline.Tip
		remote, err := j.remote(ctx, repo)
		if err == nil {
			tip.Branch, tip.Commit, err = remote.Base(ctx, settings.Base)
		}
		if err != nil {
			j.Log.Warnf("the newest changes to the skills in %s are not known: %v", repo.Root, err)
			continue
		}
		tips[repo.Root] = tip
	}
	if len(tips) == 0 {
		return nil
	}
	text, err := json.Marshal(tips)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(j.data.Cache(), lake.DirMode); err != nil {
		return err
	}
	if err := renameio.WriteFile(j.tipsPath(), text, lake.FileMode); err != nil {
		return err
	}
	j.fetched = tips
	return nil
}
