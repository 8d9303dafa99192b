package publish

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
	"github.com/skillmend/skillmend/stages/publish/internal/timeline"
)

// mergeSpan is how far the commits of one merge, and the forge's time of it, may lie apart.
const mergeSpan = 5 * time.Second

// trailer starts the last line of each commit that offers a proposal or its revert. The proposal's id follows.
const trailer = "Skillmend-Proposal: "

var trailerLine = regexp.MustCompile(`(?m)^` + trailer + `([0-9a-f]{12})\r?$`)

// undoes tells whether a version came with a revert, whose message may name the proposal too.
func undoes(v timeline.Version) bool {
	return strings.HasPrefix(v.Subject, "Revert ") || strings.Contains(v.Message, "skillmend: revert ")
}

// arrival is where an edit reached the base branch: the indexes of the first and the last version of its merge.
type arrival struct{ first, last int }

// findArrival looks for the merge of the edit among a file's versions. The first version is no change, and never counts.
// It tries these in order, the most reliable first: the recorded commit, the commit's message, merges (which may be
// nil), the edit's words, and last the time of the forge's merge.
func (m matcher) findArrival(versions []timeline.Version, merges func(timeline.Version) bool) (arrival, bool) {
	p, merge, offered := m.p, lastDecision(m.p, proposal.Merged), offeredAt(m.p)
	// The same words, or a branch of the same name, may have come and gone before the offer.
	recent := func(i int) bool { return !versions[i].LiveAt.Before(offered) }
	held := func(i int) bool { return m.in(versions[i].Name, versions[i].Text) }
	for _, isMerge := range []func(int, timeline.Version) bool{
		func(_ int, v timeline.Version) bool { return v.ID == merge.Commit },
		func(_ int, v timeline.Version) bool { return !undoes(v) && strings.Contains(v.Message, trailer+p.ID) },
		func(i int, v timeline.Version) bool { return recent(i) && !undoes(v) && namesOffer(v.Subject, p) },
		func(i int, v timeline.Version) bool { return recent(i) && merges != nil && merges(v) },
		func(i int, _ timeline.Version) bool { return !m.byCommit && recent(i) && held(i) && !held(i-1) },
		func(_ int, v timeline.Version) bool {
			return p.PRNumber != 0 && v.LiveAt.Sub(merge.At).Abs() <= mergeSpan
		},
	} {
		for i := 1; i < len(versions); i++ {
			if isMerge(i, versions[i]) {
				return arrival{i, endOfMerge(p, versions, i)}, true
			}
		}
	}
	return arrival{}, false
}

// namesOffer knows the subjects that git and the forges give to a merge and to a squashed pull request.
func namesOffer(subject string, p *proposal.Proposal) bool {
	return p.Branch != "" && strings.HasPrefix(subject, "Merge ") && strings.Contains(subject, p.Branch) ||
		p.PRNumber != 0 && strings.HasSuffix(subject, fmt.Sprintf("(#%d)", p.PRNumber))
}

// endOfMerge returns the index of the merge's last version. A rebase or a fast-forward may bring a reviewer's commits after ours.
func endOfMerge(p *proposal.Proposal, versions []timeline.Version, i int) int {
	before, ours := versions[i-1], versions[i]
	if p.PRNumber == 0 || ours.Email != git.Email {
		return i
	}
	until := later(ours.LiveAt, lastDecision(p, proposal.Merged).At).Add(mergeSpan)
	for i+1 < len(versions) && !versions[i+1].LiveAt.After(until) && versions[i+1].Text != before.Text {
		i++
	}
	return i
}

// asMerged returns the matcher for what a merge brought: the edit, or what a reviewer wrote in its place.
func (m matcher) asMerged(versions []timeline.Version, a arrival) matcher {
	v := versions[a.last]
	if m.in(v.Name, v.Text) {
		return m
	}
	return newMatcher(between(v.Name, versions[a.first-1].Text, v.Text), v.Name)
}

// lastDecision returns the newest decision that gave p one of the statuses, or the zero value.
func lastDecision(p *proposal.Proposal, statuses ...proposal.Status) proposal.Decision {
	for _, d := range slices.Backward(p.Decisions) {
		if slices.Contains(statuses, d.Status) {
			return d
		}
	}
	return proposal.Decision{}
}

// offeredAt is when p was last offered to the global skill, to the second, as git has its times.
func offeredAt(p *proposal.Proposal) time.Time {
	return lastDecision(p, proposal.Proposed, proposal.Promoted).At.Truncate(time.Second)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
