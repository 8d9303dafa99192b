package publish

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// CheckForge returns an error where a pull request could not be opened on publish.repo: the forge refuses the token or
// the repository, or the remote lacks the base branch. It writes nothing, and repeats no request.
func (pub *Publisher) CheckForge(ctx context.Context) error {
	j := pub.start(&runner.Run{}, systemActor)
	client, err := j.forge()
	if err != nil {
		return err
	}
	client.Wait = func(_ context.Context, _ time.Duration, why error) error { return why }
	if err := client.CheckAccess(ctx); err != nil {
		return err
	}
	repo, _, err := git.Locate(ctx, filepath.Join(pub.Config.Dir, config.FileName))
	if errors.Is(err, git.ErrNoRepository) {
		return nil // The skills may lie in a repository of their own.
	} else if err != nil {
		return err
	}
	remote, err := j.remote(ctx, repo)
	if err != nil {
		return err
	}
	return remote.CheckBase(pub.Config.Publish.Base)
}
