package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/internal/schema"
)

func (s *site) textRows() (rows []string) {
	for _, text := range rowsOf[schema.TranscriptText](s, schema.TranscriptTextsTable) {
		rows = append(rows, fmt.Sprintf("%+v", text))
	}
	slices.Sort(rows)
	return rows
}

func (s *site) mustRun() {
	s.Helper()
	if err := s.run(); err != nil {
		s.Fatal(err)
	}
}

// claudeSession has one run. The result of its call comes after its end, and a line of it is repeated with other words.
func claudeSession(session int) (lines []string) {
	for second, line := range []struct{ uuid, speaker, content string }{
		{"before", "assistant", `"outside"`},
		{"ask", "user", `"Pack the parcel"`},
		{"load", "assistant", `[{"type": "tool_use", "id": "c1", "name": "Skill", "input": {"skill": "pack"}}]`},
		{"call", "assistant", `[{"type": "tool_use", "id": "c2", "name": "Bash", "input": {"command": "weigh"}}]`},
		{"reply", "assistant", `"Packed for ann@example.com"`},
		{"reply", "assistant", `"repeated"`},
		{"next", "user", `"Write a poem"`},
		{"late", "user", `[{"type": "tool_result", "tool_use_id": "c2", "content": "2 kg"}]`},
		{"after", "assistant", `"outside"`},
	} {
		lines = append(lines, fmt.Sprintf(`{"type": %q, "sessionId": "s%d", "uuid": %q, "timestamp": "2026-03-01T10:00:%02dZ", "message": {"content": %s}}`+"\n",
			line.speaker, session, line.uuid, second, line.content))
	}
	return lines
}

func TestManyTranscriptsAtOnceGiveTheLakeOfOneAtATime(t *testing.T) {
	const sessions = 12
	together, apart := newTranscriptSite(t, "logs"), newTranscriptSite(t, "logs")
	for session := range sessions {
		name, lines := fmt.Sprintf("logs/%d.jsonl", session), claudeSession(session)
		together.write(name, strings.Join(lines, ""))
		if session%4 == 0 {
			// The sessions of a file that has grown are found by a reading of their own.
			apart.write(name, strings.Join(lines[:2], ""))
			apart.mustRun()
		}
		apart.write(name, strings.Join(lines, ""))
		apart.mustRun()
	}
	together.mustRun()
	together.same(apart.transcriptRows(), together.transcriptRows())
	together.same(apart.textRows(), together.textRows())

	counts := map[string]int{}
	for _, row := range rowsOf[schema.TranscriptText](together, schema.TranscriptTextsTable) {
		counts[row.Text]++
	}
	together.same(map[string]int{"Pack the parcel": sessions, `{"command":"weigh"}`: sessions, "Packed for [email]": sessions, "2 kg": sessions}, counts)
}

func TestASessionInManyChunksGivesTheLakeOfOneChunk(t *testing.T) {
	eachClient(t, func(t *testing.T, files map[string]string) {
		names := sessionsIn(files)
		short, long := newTranscriptSite(t, names...), newTranscriptSite(t, names...)
		for _, name := range names {
			short.write(name, files[name])
			lines := strings.SplitAfter(files[name], "\n")
			// The first lines stay at the start, since they tell the client.
			for i := 3; i < len(lines); i += 4 {
				lines[i] = strings.Repeat(" ", 1<<20) + lines[i]
			}
			long.write(name, strings.Join(lines, ""))
		}
		short.mustRun()
		long.mustRun()
		long.same(short.transcriptRows(), long.transcriptRows())
		long.same(short.textRows(), long.textRows())
	})
}
