package concerns

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// forgetAfter is how long a concern must be absent before it is announced again.
// One that hovers at its threshold is thus announced once.
const forgetAfter = 7 * 24 * time.Hour

// Announced is the record of the concerns that a notification has told of.
type Announced struct {
	path string
	now  time.Time
	// lastSeen holds, by key, when each was last in an analysis.
	lastSeen map[string]time.Time
}

// ReadAnnounced reads the record of a data directory. With an error it returns an empty record, by which every concern is news.
func ReadAnnounced(data lake.Dir, now time.Time) (Announced, error) {
	a := Announced{path: filepath.Join(data.Path, "announced.json"), now: now, lastSeen: map[string]time.Time{}}
	text, err := os.ReadFile(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	var saved map[string]time.Time
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil {
		return a, fmt.Errorf("%s cannot be read, so every concern is announced again: %w", a.path, err)
	}
	maps.Copy(a.lastSeen, saved)
	maps.DeleteFunc(a.lastSeen, func(_ string, at time.Time) bool { return now.Sub(at) > forgetAfter })
	return a, nil
}

// News returns the concerns that have not been announced. It leaves out a costly skill that was already announced as failing.
func (a Announced) News(all []finding.Concern) []finding.Concern {
	return slices.DeleteFunc(slices.Clone(all), func(c finding.Concern) bool {
		failing := c
		failing.Kind = finding.Failing
		return !a.lastSeen[Key(c)].IsZero() || c.Kind == finding.Costly && !a.lastSeen[Key(failing)].IsZero()
	})
}

// Save adds the concerns to the record.
func (a Announced) Save(all []finding.Concern) error {
	for _, c := range all {
		a.lastSeen[Key(c)] = a.now
	}
	text, err := json.Marshal(a.lastSeen)
	if err != nil {
		return err
	}
	return renameio.WriteFile(a.path, text, lake.FileMode)
}

// Key identifies a concern from one analysis to the next, and holds none of its text.
func Key(c finding.Concern) string {
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%t %q", c.Pooled, []string{c.ContextID, c.SkillName, c.Kind, c.ToolName, c.Pattern})))
}
