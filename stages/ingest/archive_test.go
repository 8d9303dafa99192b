package ingest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/lake"
)

func archiveSite(t *testing.T) *site {
	s := newSite(t)
	s.cfg.Spans, s.cfg.Archives = nil, []string{s.path("a.json")}
	return s
}

func entry(id int, notes string) string {
	return fmt.Sprintf(`{"entry_id": "%d", "created_at": "2026-03-01T10:00:00", "notes": %q}`, id, notes)
}

func index(entries ...string) string {
	for i := range entries {
		entries[i] = fmt.Sprintf("\n  \"%d\": %s", i, entries[i])
	}
	return `{"version": "1.0", "entries": {` + strings.Join(entries, ",") + "\n}, \"by_tag\": {}}"
}

// notes lists entries as "id notes", by position.
func (s *site) notes() (list []string) {
	rows := rowsOf[lake.ArchiveEntry](s, lake.ArchiveEntriesTable)
	slices.SortFunc(rows, func(a, b lake.ArchiveEntry) int { return int(a.Position - b.Position) })
	for _, row := range rows {
		list = append(list, row.EntryID+" "+row.Notes)
	}
	return list
}

func TestRewrittenArchive(t *testing.T) {
	s := archiveSite(t)
	s.write("a.json", index(entry(2, "old"), entry(1, "leaves"), entry(3, "stays")))
	s.ingest(3, 0, 0)
	s.ingest(0, 0, 0)
	s.write("a.json", index(entry(4, "new"), entry(2, "rewritten"), entry(3, "stays")))
	s.ingest(2, 1, 0)
	want := []string{"2 rewritten", "1 leaves", "3 stays", "4 new"}
	s.same(want, s.notes())

	// In another layout, and with an entry that changes and changes back, nothing is new.
	s.write("a.json", entry(3, "for a moment")+"\n"+entry(2, "rewritten")+"\n"+entry(3, "stays")+"\n")
	s.ingest(0, 3, 0)
	s.write("a.json", "["+entry(5, "first")+","+entry(5, "last")+","+entry(5, "last")+"]")
	s.ingest(1, 2, 0)
	s.same(append(want, "5 last"), s.notes())
}

func TestArchiveCaughtWhileSaved(t *testing.T) {
	s := archiveSite(t)
	whole := index(entry(1, "a"), entry(2, "b"))
	half, _, _ := strings.Cut(whole, `"b"`)
	s.write("a.json", half)
	s.fails("a.json", "ends before")
	s.counts(1, 0, 0)
	s.write("a.json", "")
	s.ingest(0, 0, 0)
	s.write("a.json", whole)
	s.ingest(1, 1, 0)
}

func TestBadEntries(t *testing.T) {
	s := archiveSite(t)
	entries := []string{entry(1, "a"), entry(2, "b"), entry(3, "c"), `{"entry_id": "4"}`, `{"created_at": "2026-03-01"}`, "null"}
	s.write("a.json", index(slices.Clone(entries)...))
	s.ingest(3, 0, 3)
	s.write("a.json", index(append([]string{entry(0, "moves the lines")}, entries...)...))
	s.ingest(1, 3, 3)
	s.same([]string{"5 bad time", "6 bad field", "7 unknown record"}, s.rejects())
}

func TestArchivesStayApartAndMayMove(t *testing.T) {
	s := archiveSite(t)
	s.cfg.Archives = []string{s.cfg.Dir}
	s.write("one/archive_index.json", index(entry(1, "a")))
	s.write("two/archive_index.json", index(entry(1, "a")))
	s.write("two/settings.json", "{}")
	s.ingest(2, 0, 0)
	moved := t.TempDir() + "/moved"
	must(0, os.CopyFS(moved, os.DirFS(s.cfg.Dir)))
	s.cfg = config.Default(moved)
	s.cfg.Archives = []string{moved}
	s.ingest(0, 2, 0)
}

func TestEntryColumnsAndTimezone(t *testing.T) {
	s := archiveSite(t)
	const full = `{"entry_id":7,"created_at":"2026-03-01T05:00:00","global_state":{"skill":"task","substate":"planning"},"state_transition":"phase_start",` +
		`"gate_validation":{"passed":null,"findings":["f"]},"tags":"t","auto_tags":["a","a"],"issue_refs":[1,"2"],"project":"p","trigger":"skill","unknown":[1]}`
	const bare = `{"entry_id":"8","created_at":"2026-03-01T10:00:00Z","global_state":{"skill":"","substate":"x"},"gate_validation":{}}`
	s.write("a.json", full+"\n"+bare)
	s.ingest(2, 0, 0)
	s.ingest(0, 0, 0)
	s.same(true, strings.Contains(s.log.String(), "set timezone"))
	s.cfg.Timezone = "America/New_York"
	s.ingest(1, 1, 0)
	s.same("", s.log.String())
	none := []string{}
	s.same([]lake.ArchiveEntry{
		{Archive: "a.json", EntryID: "8", CreatedAt: 1772359200e6, Entry: bare, Position: 1, GateFindings: none, Tags: none, AutoTags: none, IssueRefs: none, PRRefs: none},
		{
			Archive: "a.json", EntryID: "7", CreatedAt: 1772359200e6, Skill: "task", Substate: "planning", StateTransition: "phase_start", GateChecked: true, GateFailed: true,
			GateFindings: []string{"f"}, Tags: []string{"t"}, AutoTags: []string{"a", "a"}, IssueRefs: []string{"1", "2"}, PRRefs: none, Project: "p", Trigger: "skill", Entry: full,
		},
	}, rowsOf[lake.ArchiveEntry](s, lake.ArchiveEntriesTable))
}
