package proposal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// offered returns a proposal with two decisions, and its folder.
func offered(t *testing.T, s *Store) (*Proposal, string) {
	p := create(t, s, Proposal{ContextID: "acme", SkillName: "deploy"})
	must(s.Decide(p.ID, Decision{Status: Proposed, Branch: "b", PRNumber: 7}))
	must(s.Decide(p.ID, Decision{Status: Declined}))
	return p, filepath.Join(s.dir, p.ID)
}

func TestARecordCutAnywhereIsNoticed(t *testing.T) {
	s := newStore(t)
	p, dir := offered(t, s)
	for _, name := range []string{contentsFile, decisionsFile} {
		path := filepath.Join(dir, name)
		whole := must(os.ReadFile(path))
		for size := range len(bytes.TrimSpace(whole)) {
			must(0, os.WriteFile(path, whole[:size], 0o640))
			_, err := s.Get(p.ID)
			d, ok := errors.AsType[*DamageError](err)
			if !ok || d.DecisionsLost != (name == decisionsFile) || size > 100 && (d.SkillName != "deploy" || d.ContextID != "acme") {
				t.Fatalf("%s cut to %d bytes: %#v", name, size, err)
			}
		}
		must(0, os.WriteFile(path, whole, 0o640))
	}
}

func TestADamagedRecordIsSetAsideAndCanBeRestored(t *testing.T) {
	for _, name := range []string{contentsFile, decisionsFile} {
		for _, text := range []string{"deleted", "null", "{}", "}", "\x00\x00\x00", `{"status":"lost"}{}`} {
			s := newStore(t)
			create(t, s, Proposal{SkillName: "other"})
			p, dir := offered(t, s)
			backup := t.TempDir()
			must(0, os.CopyFS(backup, os.DirFS(dir)))
			if must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o640)); text == "deleted" {
				must(0, os.Remove(filepath.Join(dir, name)))
			}
			want := func(when string, whole, damaged, lost int) {
				t.Helper()
				all, found, err := s.Scan()
				if gone := must(s.Lost()); err != nil || len(all) != whole || len(found) != damaged || len(gone) != lost {
					t.Errorf("%s as %q, %s: %d whole, damaged %v, lost %v, %v", name, text, when, len(all), found, gone, err)
				}
			}
			want("at first", 1, 1, 0)
			if moved := must(s.Quarantine()); len(moved) != 1 || moved[0].Dir != filepath.Join(s.DamagedDir(), p.ID) {
				t.Errorf("%s as %q: moved %v", name, text, moved)
			}
			want("once set aside", 1, 0, 1)
			must(0, os.CopyFS(dir, os.DirFS(backup)))
			want("once restored", 2, 0, 0)
			must(0, os.Truncate(filepath.Join(dir, name), 5))
			must(s.Quarantine())
			want("after more damage", 1, 0, 2)
		}
	}
}
