package publish

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
)

const (
	// maxMarker keeps the marker under half of a body's limit.
	maxMarker = 30_000
	// maxUnpacked bounds what a marker may unpack to, since anyone can write one.
	maxUnpacked = 4 << 20
)

// marker is the last line of a pull request's body, and enough to rebuild its proposal without the data directory.
// It holds nothing that the body and the branch do not show, except hashes.
type marker struct {
	Kind   kind      `json:"kind"`
	ID     string    `json:"id"`
	Skill  string    `json:"skill"`
	Branch string    `json:"branch"`
	At     time.Time `json:"at"`

	CreatedAt time.Time         `json:"created_at"`
	Author    string            `json:"author"`
	Summary   string            `json:"summary,omitempty"`
	Evidence  proposal.Evidence `json:"evidence"`
	Edits     []proposal.Edit   `json:"edits,omitempty"`
	MaxTurns  *int              `json:"max_turns,omitempty"`
	// Before and After are left out of a marker that would be too long with them, and then Edits.
	Before []byte `json:"before,omitempty"`
	After  []byte `json:"after,omitempty"`

	// A promotion names its context by a hash. OverlaySum is the hash of the overlay, if the merge is to remove that.
	ContextSum string     `json:"context_sum,omitempty"`
	OverlaySum string     `json:"overlay_sum,omitempty"`
	LiveAt     *time.Time `json:"live_at,omitempty"`
}

func (o *offer) marker(branch string, at time.Time) marker {
	p := o.p
	m := marker{Kind: o.kind, ID: p.ID, Skill: p.SkillName, Branch: branch, At: at, CreatedAt: p.CreatedAt}
	if o.kind == revert {
		return m
	}
	m.Author, m.Evidence, m.Edits, m.MaxTurns = quote(p.Author, nameLimit), p.Evidence, p.Edits, p.MaxTurns
	m.Evidence.FailurePatterns, m.Evidence.FailureSignals = []proposal.Pattern{}, []proposal.Signal{}
	m.Evidence.ToolErrors, m.Evidence.Citations, m.Evidence.RunQuotes = nil, nil, nil
	m.Before, m.After = []byte(o.before), []byte(o.after)
	// A secret that is later purged from the repository must not live on, unseen, in a marker.
	if redact.HasSecret(skills.Text(o.before) + skills.Text(o.after)) {
		m.Before, m.After = nil, nil
		if text := fmt.Sprint(m.Edits); redact.Text(text) != text {
			m.Edits = nil
		}
	}
	if o.kind == promote {
		m.Evidence = countsOnly(m.Evidence)
		m.ContextSum, m.LiveAt = contextSum(p.ID, p.ContextID), p.LiveAt
		if !p.Overlay.Custom {
			m.OverlaySum = sum(p.ProposedContent)
		}
	} else {
		public := o.public()
		m.Summary, m.Evidence.Fault.Title = quote(public.summary, proseLimit), quote(public.fault.Title, reasonLimit)
	}
	return m
}

// contextSum is salted, so that a reader cannot tell which promotions share a context.
func contextSum(proposalID, contextID string) string {
	return sum(proposalID + contextID)
}

// encode packs the marker so that no text in it can end the comment or be read by the forge.
func (m marker) encode() (string, error) {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	if err := json.NewEncoder(writer).Encode(m); err != nil {
		return "", err
	}
	if err := writer.Close(); err != nil {
		return "", err
	}
	line := "<!-- skillmend:1 " + base64.StdEncoding.EncodeToString(packed.Bytes()) + " -->"
	switch {
	case len(line) <= maxMarker:
	case m.Before != nil || m.After != nil:
		m.Before, m.After = nil, nil
		return m.encode()
	case m.Edits != nil:
		m.Edits = nil
		return m.encode()
	}
	return line, nil
}

// Quoted text never starts a line of a body, so it cannot pass for the marker.
var markerLine = regexp.MustCompile(`(?m)^<!-- skillmend:1 ([A-Za-z0-9+/=]+) -->`)

var proposalID = regexp.MustCompile(`^[0-9a-f]{12}$`)

// readMarker finds the marker of a body, which people and other bots may have added to.
func readMarker(body string) (m marker, found bool) {
	lines := markerLine.FindAllStringSubmatch(body, -1)
	if lines == nil {
		return m, false
	}
	reader, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewBufferString(lines[len(lines)-1][1])))
	if err != nil {
		return m, false
	}
	err = json.NewDecoder(io.LimitReader(reader, maxUnpacked)).Decode(&m)
	return m, err == nil && proposalID.MatchString(m.ID) && (m.Kind == mend || m.Kind == revert || m.Kind == promote && m.LiveAt != nil)
}
