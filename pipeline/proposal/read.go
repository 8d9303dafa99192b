package proposal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// read returns the proposal in a folder. It fails with ErrNotFound, with a *DamageError, or where a file may not be opened.
func read(dir, id string) (*Proposal, error) {
	// The count is written last and read first, so it never counts more than the other files hold. Older records have none.
	countText, countErr := os.ReadFile(filepath.Join(dir, countFile))
	count, _ := strconv.Atoi(string(countText))
	text, contentsErr := os.ReadFile(filepath.Join(dir, contentsFile))
	lines, decisionsErr := os.ReadFile(filepath.Join(dir, decisionsFile))
	for _, err := range []error{countErr, contentsErr, decisionsErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	p, contentsDamage := parseContents(text, id)
	decisionsDamage := addDecisions(p, lines, count)
	if contentsErr != nil {
		if countErr != nil && p.Overlay == nil && p.Branch == "" && p.Patch == "" {
			return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
		}
		contentsDamage = contentsFile + " is missing"
	}
	if decisionsErr != nil {
		decisionsDamage = decisionsFile + " is missing"
	}
	if cause := cmp.Or(contentsDamage, decisionsDamage); cause != "" {
		return nil, &DamageError{
			ID: id, Dir: dir, Cause: cause, SkillName: p.SkillName, ContextID: p.ContextID, State: p.State, DecisionsLost: decisionsDamage != "",
		}
	}
	return p, nil
}

// parseContents returns a draft. If the text is damaged, that has only the skill and the context, where those can still be read.
func parseContents(text []byte, id string) (p *Proposal, damage string) {
	var saved contents
	if err := json.Unmarshal(text, &saved); err != nil {
		return salvageContents(text), fmt.Sprintf("%s: %v", contentsFile, err)
	}
	if saved.ID != id {
		return salvageContents(text), contentsFile + " does not hold the id of its folder"
	}
	p = &saved.Proposal
	p.OriginalContent = cmp.Or(string(saved.OriginalBytes), p.OriginalContent)
	p.ProposedContent = cmp.Or(string(saved.ProposedBytes), p.ProposedContent)
	return p, ""
}

// salvageContents reads the fields before the damage. The names of the context and the skill are among the first.
func salvageContents(text []byte) *Proposal {
	p := &Proposal{State: State{Status: Draft}}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		switch key, _ := decoder.Token(); key {
		case "context_id":
			err = decoder.Decode(&p.ContextID)
		case "skill_name":
			err = decoder.Decode(&p.SkillName)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return p
}

// addDecisions gives p the decisions before the first damaged line, and describes any damage.
// Fewer than count decisions is damage too.
func addDecisions(p *Proposal, lines []byte, count int) (damage string) {
	for decoder := json.NewDecoder(bytes.NewReader(lines)); len(bytes.TrimSpace(lines[decoder.InputOffset():])) > 0; {
		var d Decision
		err := decoder.Decode(&d)
		if err == nil && d.Status != "" && !slices.Contains(Statuses(), d.Status) {
			err = errors.New("its status is unknown")
		}
		if err != nil {
			return fmt.Sprintf("%s, decision %d: %v", decisionsFile, len(p.Decisions)+1, err)
		}
		p.add(d)
	}
	if len(p.Decisions) < count {
		return fmt.Sprintf("%s holds %d of its %d decisions", decisionsFile, len(p.Decisions), count)
	}
	return ""
}
