package publish

import (
	"context"
	"errors"
	"io/fs"

	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// pathsWithSameName returns the files of all skills with the offer's name, as a skill has when it is copied for several clients.
func (j *job) pathsWithSameName(o *offer) (paths []string) {
	registry, err := j.registry()
	if err != nil {
		j.Log.Warnf("copies of %s get no edit, since the skills cannot be listed: %v", o.name, err)
		return nil
	}
	for _, skill := range registry.All() {
		if skill.Name == o.p.SkillName {
			paths = append(paths, skill.Path)
		}
	}
	return paths
}

// equalCopies names the skill's other files that have the same text in the file's commit.
func (j *job) equalCopies(ctx context.Context, o *offer, repo git.Repo, file git.File) (names []string, _ error) {
	paths := j.pathsWithSameName(o)
	if len(paths) < 2 {
		return nil, nil
	}
	for _, path := range paths {
		in, name, err := git.Locate(ctx, path)
		if err != nil && !errors.Is(err, git.ErrNoRepository) {
			return nil, err
		}
		if in.Root != repo.Root || name == file.Name {
			continue
		}
		if other, err := repo.Read(ctx, file.Commit, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		} else if err == nil && other.Text == file.Text {
			names = append(names, name)
		}
	}
	return names, nil
}
