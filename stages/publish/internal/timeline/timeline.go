// Package timeline reads the texts that files have had on a base branch, and when each arrived there. It uses no network.
package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// Version is one text of a file.
type Version struct {
	// Entry is the commit that brought the text. Where several arrived at once, it is the last, with the messages of all.
	git.Entry
	// Name is the file's path in that commit.
	Name string
	// Text is as it is stored. It is empty where the commit deleted the file.
	Text string
	// LiveAt is when the commit reached the base. It is never before that of an earlier version.
	LiveAt time.Time
}

// File is the past of one file.
type File struct {
	Repo git.Repo
	// Ref is the branch, or HEAD, whose reflog tells of arrivals.
	Ref string
	// Versions are oldest first, and each differs from the one before.
	Versions []Version
	// Shallow tells that the first version is only the oldest that a shallow clone shows.
	Shallow bool
	// Missing says why there are no versions.
	Missing error
}

// Why a file has no versions, where that is no failure.
var (
	ErrUncommitted = errors.New("no commit of the base branch holds it")
	ErrNoBase      = errors.New("the clone lacks the branch that publish.base names")
)

// Reader knows which branch of a repository is its base.
type Reader struct {
	// Remote and Base are publish.remote and publish.base.
	Remote, Base string
	// Home is the repository of the configuration. Another that lacks the branch Base has its own default.
	Home git.Repo
	// Fetched has what the forge's base was last seen to be, by the root of its clone.
	Fetched map[string]Tip
}

// Tip is a branch and its newest commit.
type Tip struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Read returns the past of each file, by its path. The number of git processes depends on the repositories, not on the files.
func (r Reader) Read(ctx context.Context, paths []string) map[string]File {
	files := map[string]File{}
	names := map[git.Repo]map[string]string{}
	for _, path := range paths {
		repo, name, found := git.Enclosing(path)
		if !found {
			files[path] = File{Missing: git.ErrNoRepository}
			continue
		}
		if names[repo] == nil {
			names[repo] = map[string]string{}
		}
		names[repo][path] = name
	}
	for repo, byPath := range names {
		var found map[string]File
		b, err := r.baseOf(ctx, repo)
		if err == nil {
			found, err = b.read(ctx, slices.Collect(maps.Values(byPath)))
		}
		for path, name := range byPath {
			if files[path] = found[name]; err != nil {
				files[path] = File{Repo: repo, Missing: err}
			}
		}
	}
	return files
}

// ReadRef returns the past of one file on a ref that need not be the base.
func (r Reader) ReadRef(ctx context.Context, ref, path string) (File, error) {
	repo, name, found := git.Enclosing(path)
	if !found {
		return File{}, git.ErrNoRepository
	}
	// HEAD's own reflog has every checkout too.
	branch, err := repo.Follow(ctx, ref)
	if err != nil {
		return File{}, err
	}
	b := base{repo: repo, ref: cmp.Or(branch, ref), tip: ref}
	if err := r.addReflog(ctx, &b); err != nil {
		return File{}, err
	}
	files, err := b.read(ctx, []string{name})
	return files[name], err
}

func (b base) read(ctx context.Context, names []string) (map[string]File, error) {
	lineages, err := follow(ctx, b.repo, b.tip, names)
	if err != nil {
		return nil, err
	}
	line, err := b.repo.FirstParents(ctx, b.tip)
	if err != nil {
		return nil, err
	}
	shallow, err := b.repo.IsShallowBoundary(ctx, line[0])
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, revisions := range lineages {
		for _, revision := range revisions {
			if revision.Object != "" {
				ids = append(ids, revision.Object)
			}
		}
	}
	slices.Sort(ids)
	texts, err := b.repo.Blobs(ctx, slices.Compact(ids))
	if err != nil {
		return nil, fmt.Errorf("%w; a partial clone may lack the older texts", err)
	}
	arrivals := arrivalsOn(line, b.moves)
	files := map[string]File{}
	for _, name := range names {
		file := File{Repo: b.repo, Ref: b.ref, Versions: versionsOf(lineages[name], arrivals, texts)}
		if len(file.Versions) == 0 {
			file.Missing = ErrUncommitted
		} else {
			file.Shallow = shallow && file.Versions[0].ID == line[0]
		}
		files[name] = file
	}
	return files, nil
}

// versionsOf dates a file's revisions, and drops those that the base never had as its tip or that changed no text.
func versionsOf(revisions []revision, arrivals map[string]*move, texts map[string]string) (versions []Version) {
	var messages []string
	var last Version
	for i, r := range revisions {
		arrival := arrivals[r.entry.ID]
		messages = append(messages, r.entry.Message)
		if arrival != nil && i+1 < len(revisions) && arrivals[revisions[i+1].entry.ID] == arrival {
			continue
		}
		v := Version{Entry: *r.entry, Name: r.Name, Text: texts[r.Object], LiveAt: r.entry.At}
		v.Message, v.Changes, messages = strings.Join(messages, "\n"), nil, nil
		v.LiveAt = slices.MaxFunc([]time.Time{v.LiveAt, last.LiveAt, cmp.Or(arrival, &move{}).at}, time.Time.Compare)
		if strings.ReplaceAll(v.Text, "\r\n", "\n") != strings.ReplaceAll(last.Text, "\r\n", "\n") {
			versions, last = append(versions, v), v
		}
	}
	return versions
}
