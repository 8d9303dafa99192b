package synth

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"
)

// Archive describes an archive of one skill's sessions, of which about one in six goes wrong.
type Archive struct {
	Seed  uint64
	Skill string
	// Phases are the skill's order, three at least.
	Phases     []string
	Start, End time.Time
	Entries    int
}

type entry struct {
	ID         string   `json:"entry_id"`
	CreatedAt  string   `json:"created_at"`
	State      *state   `json:"global_state"`
	Transition string   `json:"state_transition"`
	Gate       *gate    `json:"gate_validation"`
	Notes      string   `json:"notes"`
	AutoTags   []string `json:"auto_tags"`
}

type state struct {
	Skill    string `json:"skill"`
	Substate string `json:"substate"`
}

type gate struct {
	Passed   bool     `json:"passed"`
	Findings []string `json:"findings"`
}

// Write writes the archive as its owner saves it: one object, with the entries under their ids.
func (a Archive) Write(out io.Writer) error {
	rng := rand.New(rand.NewPCG(a.Seed, 0))
	buffered := bufio.NewWriter(out)
	// Ids are seconds, so entries are a second apart at least.
	gap := max(time.Second, a.End.Sub(a.Start)/time.Duration(a.Entries+1))
	var pending []entry
	fmt.Fprint(buffered, `{"version": "1.1", "entries": {`)
	for i := range a.Entries {
		if len(pending) == 0 {
			pending = a.session(rng)
		}
		e := pending[0]
		pending = pending[1:]
		at := a.Start.Add(time.Duration(i)*gap + time.Duration(rng.Int64N(int64(gap-time.Second)+1))).UTC()
		e.ID, e.CreatedAt = strconv.FormatInt(at.Unix(), 10), at.Format(time.RFC3339)
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprint(buffered, ",")
		}
		fmt.Fprintf(buffered, "\n%q: %s", e.ID, text)
	}
	fmt.Fprint(buffered, "\n}}\n")
	return buffered.Flush()
}

func (a Archive) session(rng *rand.Rand) []entry {
	var entries []entry
	enter := func(phase int, notes string, check *gate, tags ...string) {
		entries = append(entries, entry{
			State: &state{a.Skill, a.Phases[phase]}, Transition: "phase_start", Gate: check, Notes: notes,
			AutoTags: append(tags, "trigger:skill"),
		})
	}
	last := len(a.Phases) - 1
	for phase := range last {
		enter(phase, "", nil, "phase:"+a.Phases[phase])
	}
	switch rng.IntN(18) {
	case 0:
		return append(entries, entry{Transition: "phase_fail", Notes: "Stopped: the build is broken", AutoTags: []string{"trigger:skill", "build:red"}})
	case 1, 2:
		enter(last-1, "The tests fail", &gate{Findings: []string{"tests are red"}}, "build:red")
		enter(last-2, "Back to an earlier phase", nil, "scope:changed")
		enter(last-1, "", nil, "phase:"+a.Phases[last-1])
	}
	enter(last, "", &gate{Passed: true, Findings: []string{}}, "phase:"+a.Phases[last])
	return append(entries, entry{Transition: "phase_end", AutoTags: []string{"trigger:skill"}})
}
