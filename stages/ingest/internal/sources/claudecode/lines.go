// Package claudecode reads Claude Code's transcripts.
package claudecode

import (
	"cmp"

	"github.com/skillmend/skillmend/stages/ingest/internal/format"
	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
	"github.com/skillmend/skillmend/stages/ingest/internal/transcript"
)

// Client is Claude Code. Each line names its session, so lines are read in any order.
var Client = transcript.Client{
	Name: "Claude Code", Recognize: recognize, NewReader: func(string) transcript.Reader { return read }, Unordered: true,
	Sessions: sessions, SkillFolders: []string{".claude/skills", ".claude/commands"},
}

// recognize takes any line with a type, since each version of the client adds types.
func recognize(v jsonview.Value) format.Match {
	switch {
	case v.Get("type").Kind() != jsonview.String:
		return format.No
	case v.Get("uuid").Truthy() && v.Get("sessionId").Truthy():
		return format.Sure
	}
	return format.Maybe
}

// IsLine tells whether an object is a line of a transcript.
func IsLine(v jsonview.Value) bool { return recognize(v) != format.No && namesSession(v) }

// namesSession tells a line of Claude Code's, of whatever type, from any other object that has a type.
func namesSession(v jsonview.Value) bool {
	return v.First("sessionId", "uuid", "leafUuid", "messageId", "agentId").Truthy()
}

func read(b *format.Batch, v jsonview.Value) ([]*transcript.Line, error) {
	if !namesSession(v) {
		b.Skip(v, new(transcript.ID{UUID: format.Hash(v.Raw())}.Key()))
		return nil, nil
	}
	l := &transcript.Line{Parent: v.Get("parentUuid").Text(), Number: b.Line(), Content: func() transcript.Content { return contentOf(v) }}
	l.SessionID, l.UUID = v.Get("sessionId").Text(), v.Get("uuid").Text()
	if l.UUID == "" {
		l.UUID = format.Hash(v.Raw())
	}
	if v.Get("isSidechain").Truthy() {
		l.AgentID = cmp.Or(v.Get("agentId").Text(), "sidechain") // Early versions name no agent.
	}
	if model := v.Get("message").Get("model").Text(); model != syntheticModel {
		l.Model = model
	}
	l.WorkDir, l.Headless = transcript.WorkDir(v.Get("cwd").Text()), v.Get("entrypoint").Text() == headlessEntrypoint
	l.Skill = skillName(v.Get("attributionSkill"))
	var err error
	if l.Events, err = eventsOf(v); err != nil {
		return nil, err
	}
	if l.At, err = format.Time("timestamp", v.Get("timestamp")); err != nil && len(l.Events) > 0 {
		return nil, err
	}
	return []*transcript.Line{l}, nil
}
