package timeline

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// base is the line of commits that is live in one repository.
type base struct {
	repo     git.Repo
	ref, tip string
	// moves are oldest first.
	moves []move
}

// move is one update of the base branch to a commit.
type move struct {
	commit string
	// at is zero where the move only brought the clone up to date, so that the commit dates say more.
	at time.Time
}

// baseOf takes a submodule as far as its superproject's base has pinned it, and any other repository by its base branch.
func (r Reader) baseOf(ctx context.Context, repo git.Repo) (base, error) {
	if _, hasForge := r.Fetched[repo.Root]; repo == r.Home || hasForge {
		return r.branchOf(ctx, repo)
	}
	parent, name, found := repo.Superproject(ctx)
	if !found {
		return r.branchOf(ctx, repo)
	}
	outer, err := r.baseOf(ctx, parent)
	if err != nil {
		return base{}, err
	}
	pins, err := follow(ctx, parent, outer.tip, []string{name})
	if err != nil {
		return base{}, err
	}
	b := base{repo: repo, ref: "HEAD", tip: "HEAD"}
	for _, pin := range pins[name] {
		b.moves = append(b.moves, move{pin.Object, pin.entry.At})
	}
	if last := len(b.moves) - 1; last >= 0 && repo.Has(ctx, b.moves[last].commit) {
		b.tip = b.moves[last].commit
	}
	return b, nil
}

// branchOf finds the base branch, whatever is checked out.
func (r Reader) branchOf(ctx context.Context, repo git.Repo) (base, error) {
	refs, err := repo.Refs(ctx, r.Remote)
	if err != nil {
		return base{}, err
	}
	tracking, fetched := "refs/remotes/"+r.Remote+"/", r.Fetched[repo.Root]
	if r.Base != "" && fetched.Branch != r.Base || fetched.Commit != "" && !repo.Has(ctx, fetched.Commit) {
		fetched = Tip{}
	}
	branches := []string{r.Base, fetched.Branch, strings.TrimPrefix(refs[tracking+"HEAD"].Target, tracking), "main", "master"}
	if r.Base != "" && repo == r.Home {
		branches = branches[:1]
	}
	for _, branch := range branches {
		b := base{repo: repo, ref: "refs/heads/" + branch}
		b.tip = refs[b.ref].Commit
		// Where pull requests are merged on a forge, a commit that was not pushed is not live.
		if branch == fetched.Branch && branch != "" {
			b.ref, b.tip = tracking+branch, fetched.Commit
		} else if b.tip == "" {
			b.ref = tracking + branch
		}
		upstream := refs[tracking+branch].Commit
		if b.tip = cmp.Or(b.tip, upstream); b.tip == "" {
			continue
		}
		if upstream != "" && upstream != b.tip {
			if behind, err := repo.Reaches(ctx, upstream, b.tip); err != nil {
				return base{}, err
			} else if behind {
				b.tip = upstream
			}
		}
		if refs[b.ref].Commit == "" {
			return b, nil
		}
		return b, r.addReflog(ctx, &b)
	}
	if len(branches) == 1 {
		return base{}, ErrNoBase
	}
	b := base{repo: repo}
	if b.tip, err = repo.Resolve(ctx, "HEAD"); b.tip == "" {
		return base{}, cmp.Or(err, ErrUncommitted)
	}
	if b.ref, err = repo.Follow(ctx, "HEAD"); b.ref == "" {
		b.ref = "HEAD"
		return b, err
	}
	return b, r.addReflog(ctx, &b)
}

// landing matches the reflog's notes of a push and of a fast-forward, whose source is its group.
var landing = regexp.MustCompile(`^(?:(?:update by )?push|merge (.*): Fast-forward.*)$`)

// addReflog dates the moves that put commits on the base. A clone, a fetch or a pull only copies what was there already.
func (r Reader) addReflog(ctx context.Context, b *base) error {
	logged, err := b.repo.Reflog(ctx, b.ref)
	upstream := r.Remote + "/" + strings.TrimPrefix(b.ref, "refs/heads/")
	for i, entry := range slices.Backward(logged) {
		m := move{commit: entry.Commit}
		// What the ref held before its oldest entry is not known.
		if note := landing.FindStringSubmatch(entry.Reason); note != nil && i < len(logged)-1 {
			if source := note[1]; !strings.HasSuffix(source, upstream) && source != "FETCH_HEAD" && !strings.Contains(source, "@{u") {
				m.at = entry.At
			}
		}
		b.moves = append(b.moves, m)
	}
	return err
}

// arrivalsOn returns the dated move that first brought each commit of a first-parent line, where there is one.
func arrivalsOn(line []string, moves []move) map[string]*move {
	positions := make(map[string]int, len(line))
	for i, commit := range line {
		positions[commit] = i
	}
	arrivals, next := map[string]*move{}, 0
	for i, m := range moves {
		position, found := positions[m.commit]
		for ; found && next <= position; next++ {
			if !m.at.IsZero() {
				arrivals[line[next]] = &moves[i]
			}
		}
	}
	return arrivals
}
