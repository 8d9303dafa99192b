package synth

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Transcripts describes Claude Code sessions, one a file. A tenth of their bytes are the lines of skill runs.
type Transcripts struct {
	Seed       uint64
	Start, End time.Time
	// Size is that of all the files, in bytes. The last request may go past it.
	Size   int64
	Files  int
	Skills []Skill
}

// Write writes the sessions in dir. Their starts are spread evenly over the period.
func (p Transcripts) Write(dir string) (Totals, error) {
	const bytesPerRunByte = 10
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Totals{}, err
	}
	out := bufio.NewWriter(nil)
	g := newGenerator(out, p.Seed)
	// The last two hours stay free, which is time enough for a session of 1 MB.
	gap := (p.End.Sub(p.Start) - 2*time.Hour) / time.Duration(max(p.Files, 1))
	var runBytes int64
	for i := range p.Files {
		g.now = p.Start.Add(time.Duration(i) * gap).UTC()
		s := session{g: g, id: g.uuid()}
		file, err := os.Create(filepath.Join(dir, s.id+".jsonl"))
		if err != nil {
			return Totals{}, err
		}
		out.Reset(file)
		for g.totals.Bytes < p.Size*int64(i+1)/int64(p.Files) && g.err == nil {
			if runBytes*bytesPerRunByte < g.totals.Bytes {
				runBytes += s.runSkill(pick(g.rng, p.Skills))
			} else {
				s.request(newRequest)
			}
		}
		if err := errors.Join(g.err, out.Flush(), file.Close()); err != nil {
			return Totals{}, err
		}
	}
	return g.totals, nil
}

// A prompt's first words decide whether it is read as a correction, so they are not left to chance.
const (
	newRequest = "Write a report on "
	correction = "You forgot to run the tests of "
)

// session is a transcript that is being written.
type session struct {
	g  *generator
	id string
	// last is the uuid of the last line.
	last *string
}

// request writes a prompt and the work on it, outside any skill.
func (s *session) request(opening string) {
	s.prompt(opening)
	s.work()
}

// runSkill writes a run, and returns its size in bytes. The person corrects a run that fails.
func (s *session) runSkill(skill Skill) int64 {
	g := s.g
	before := g.totals.Bytes
	s.prompt(newRequest)
	load := s.call("Skill", toolInput{Skill: skill.Name})
	s.result(load, "Launching skill: "+skill.Name, false)
	body := fmt.Sprintf("Base directory for this skill: /home/dev/shop/.claude/skills/%s\n\n%s", skill.Name, skill.Instructions())
	s.write(transcriptLine{IsMeta: true, SourceToolUseID: load}, "user", contentBlock{Type: "text", Text: body})
	steps, toolErrors := s.work()
	g.totals.Runs++
	g.totals.Steps += 1 + steps // The prompt is a step, and the load is not.
	g.totals.ToolErrors += toolErrors
	size := g.totals.Bytes - before
	if g.rng.Float64() < skill.FailureRate {
		g.totals.Failures++
		s.request(correction)
	}
	return size
}

// work writes the model's calls, its remarks between them, and its answer.
func (s *session) work() (steps, toolErrors int) {
	g := s.g
	for range 2 + g.rng.IntN(9) {
		if g.rng.IntN(2) == 0 {
			s.reply(contentBlock{Type: "text", Text: g.prose(25)}, "tool_use")
			steps++
		}
		call := s.call("Bash", toolInput{Command: "grep -r " + g.prose(6), Description: g.prose(8)})
		if g.rng.Float64() < toolErrorRate {
			s.result(call, g.fill("Exit code 2\ngrep: {w}/{n}: No such file or directory"), true)
			toolErrors++
		} else {
			s.result(call, g.prose(300), false)
		}
		steps++
	}
	s.reply(contentBlock{Type: "text", Text: g.prose(120)}, "end_turn")
	return steps + 1, toolErrors
}

func (s *session) prompt(opening string) {
	s.write(transcriptLine{}, "user", contentBlock{Type: "text", Text: opening + s.g.prose(30)})
}

// call returns the id of the call that it writes.
func (s *session) call(tool string, input toolInput) string {
	id := "toolu_" + s.g.id()
	s.reply(contentBlock{Type: "tool_use", ID: id, Name: tool, Input: input}, "tool_use")
	return id
}

func (s *session) result(callID, text string, failed bool) {
	s.write(transcriptLine{ToolUseResult: toolOutput{text}}, "user", contentBlock{Type: "tool_result", ToolUseID: callID, Content: text, IsError: failed})
}

func (s *session) reply(block contentBlock, stopReason string) {
	g := s.g
	usage := tokenUsage{Input: 1 + g.rng.IntN(100_000), Output: 1 + g.rng.IntN(1000)}
	s.write(transcriptLine{Message: transcriptMessage{ID: "msg_" + g.id(), Model: modelName, StopReason: stopReason, Usage: usage}}, "assistant", block)
}

// write adds the fields that every line has.
func (s *session) write(line transcriptLine, role string, block contentBlock) {
	line.Type, line.Message.Role, line.Message.Content = role, role, []contentBlock{block}
	line.UserType, line.WorkDir, line.Version, line.GitBranch = "external", "/home/dev/shop", "2.1.0", "main"
	line.SessionID, line.ParentUUID, line.UUID = s.id, s.last, s.g.uuid()
	line.Timestamp = s.g.wait(10 * time.Second).Format("2006-01-02T15:04:05.000Z")
	s.last = new(line.UUID)
	s.g.writeLine(line, 1)
}

func (g *generator) uuid() string {
	hex := g.id() + g.id()
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}
