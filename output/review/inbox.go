package review

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/internal/notices"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
)

// need is a reason why an item is in the inbox.
type need string

const (
	regressed     need = "regressed"
	revertOffered need = "revert_offered"
	lostRecord    need = "lost_record"
	staleOverlay  need = notices.StaleOverlay
	heldBack      need = notices.HeldBack
	draft         need = "draft"
	awaitsMerge   need = "awaits_merge"
	improved      need = "improved"
	newConcern    need = "new_concern"
	lacksVerdicts need = "lacks_verdicts"
	// olderConcern is listed only by its own filter.
	olderConcern need = "older_concern"
)

// needs holds every need, the most urgent first.
var needs = []need{regressed, revertOffered, lostRecord, heldBack, draft, awaitsMerge, improved, newConcern, staleOverlay, lacksVerdicts, olderConcern}

// item is one thing for a person to do. The inbox covers all contexts, so an item shows names and counts, and no failure's text.
type item struct {
	// Needs are in the order of needs.
	Needs []need
	Of    figures.Runs
	At    time.Time
	// At most one of these is set. An item for a lost record has none.
	Proposal *web.Proposal
	Commit   *judgedCommit
	Concerns []finding.Concern
	Lack     *lackOfVerdicts
	// Messages are what the last delivery said of it.
	Messages []string
	// size orders the items of one need: it counts failures or runs.
	size int
}

// passes tells whether a filter lists the item. The empty filter lists all but older concerns.
func (it item) passes(filter need) bool {
	return slices.Contains(it.Needs, filter) || filter == "" && it.Needs[0] != olderConcern
}

// matches tells whether each of the words, in lower case, is in the item's skill, context or id.
func (it item) matches(words []string) bool {
	text := it.Of.SkillName + " " + it.Of.ContextID
	if it.Proposal != nil {
		text += " " + it.Proposal.ID
	}
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

type inbox struct {
	Filter  need
	Filters []inboxFilter
	Items   paged[item]
	// OlderCount counts the concerns that only their own filter lists.
	OlderCount int
	// Unknown says what the inbox may lack, beside the figures of an analysis.
	Unknown string
}

type inboxFilter struct {
	Need  need
	Count int
	Link  string
}

// filterInbox returns the page of items that the request asks for. The filters count what the search finds.
func filterInbox(r *http.Request, items []item) (box inbox, err error) {
	box.Filter = need(r.URL.Query().Get("show"))
	if box.Filter != "" && !slices.Contains(needs, box.Filter) {
		return box, statusErrorf(http.StatusBadRequest, "show must be one of %v", needs)
	}
	search := r.URL.Query().Get("q")
	words := strings.Fields(strings.ToLower(search))
	items = slices.DeleteFunc(items, func(it item) bool { return !it.matches(words) })
	for _, filter := range append([]need{""}, needs...) {
		count := 0
		for _, it := range items {
			if it.passes(filter) {
				count++
			}
		}
		if count > 0 || filter == "" || filter == box.Filter {
			box.Filters = append(box.Filters, inboxFilter{filter, count, address("/", url.Values{"show": {string(filter)}, "q": {search}})})
		}
		if filter == olderConcern {
			box.OlderCount = count
		}
	}
	items = slices.DeleteFunc(items, func(it item) bool { return !it.passes(box.Filter) })
	slices.SortStableFunc(items, func(a, b item) int {
		return cmp.Or(slices.Index(needs, a.Needs[0])-slices.Index(needs, b.Needs[0]), b.size-a.size,
			cmp.Compare(a.Of.ContextID, b.Of.ContextID), cmp.Compare(a.Of.SkillName, b.Of.SkillName))
	})
	box.Items, err = paginateBy(r, "inbox_offset", items)
	return box, err
}
