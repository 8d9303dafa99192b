// Package reviewtest holds the fixture for the tests of the report, the review page and the MCP server:
// a project in which the real pipeline has mended two contexts, and skillmend serve as a real process.
package reviewtest

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/modeltest"
	"github.com/skillmend/skillmend/pipeline/internal/synth"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// The texts of the fixture. Secret is written in two parts, so that no scanner takes this file for a leak.
const (
	Script = `<script>document.title='owned'</script><img src=x onerror="document.title='owned'">`
	Secret = "ghp_" + "R4nd0mT0k3nF0rT3st1ngPurp0s3sOnly9xQ"
	Email  = "customer@example.org"
	// ReasonOfB is what fails in team-b, and must never show on a page of team-a.
	ReasonOfB = "The catalogue of Blue Harbour was never opened"
	// OldLine is what the model replaces by NewLine in every skill.
	OldLine = "Answer as soon as you have a result."
	NewLine = "Answer as soon as you have read two results, and name both."
)

// The clocks of the two nights.
var (
	FirstNight  = time.Date(2026, 3, 8, 3, 0, 0, 0, time.UTC)
	SecondNight = FirstNight.AddDate(0, 0, 4)
)

// Scene is a git repository after the first night. Three edits are applied: to search and summarize in team-a,
// and to search in team-b.
type Scene struct {
	*testkit.Project
	// IDs holds the proposals' ids by "context/skill".
	IDs map[string]string
}

// NewScene runs the first night, with env added to the environment.
func NewScene(t *testing.T, env ...string) *Scene {
	t.Helper()
	s := &Scene{Project: testkit.NewProject(t), IDs: map[string]string{}}
	s.Env = append(s.Env, env...)
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Response { return modeltest.Edit(OldLine, NewLine) })
	s.Write("skillmend.yaml", "spans: [logs]\npublish:\n  overlay_dir: overlays\ndiagnose: {max_runs: 0}\nllm:\n  model: scripted\n  base_url: "+model.URL+"\n")
	for _, name := range []string{"search", "summarize", "translate"} {
		s.Write("skills/"+name+".md", "---\nname: "+name+"\ndescription: Does one job well.\n---\n\nWork in small steps.\n"+OldLine+"\nSay what you could not do.\n")
	}
	s.Git("init")
	s.Git("add", "skills")
	s.Git("commit", "-m", "Add skills")
	s.Log("first.jsonl", FirstNight.AddDate(0, 0, -6), FirstNight,
		synth.Series{Context: "team-a", Skill: "search", Runs: 60, Failures: 36, Reason: "The page said " + Script},
		synth.Series{Context: "team-a", Skill: "summarize", Runs: 40, Failures: 16, Reason: "Mail to " + Email + " with " + Secret + " bounced"},
		synth.Series{Context: "team-a", Skill: "translate", Runs: 20, Failures: 1, Reason: "A word was left out"},
		synth.Series{Context: "team-b", Skill: "search", Runs: 30, Failures: 15, Reason: ReasonOfB},
	)
	for _, p := range s.run(FirstNight) {
		if p.Status != proposal.Applied {
			t.Fatalf("the edit to %s is %s: %s", p.SkillName, p.Status, p.Reason)
		}
		s.IDs[p.ContextID+"/"+p.SkillName] = p.ID
	}
	if len(s.IDs) != 3 {
		t.Fatalf("proposals: %v", s.IDs)
	}
	return s
}

// PlaySecondNight adds 80 runs of search in team-a, of which 4 fail, and runs the pipeline.
func (s *Scene) PlaySecondNight() {
	s.Log("second.jsonl", FirstNight.Add(time.Hour), SecondNight,
		synth.Series{Context: "team-a", Skill: "search", Runs: 80, Failures: 4, Reason: "No result was found"})
	s.run(SecondNight)
}

func (s *Scene) run(asOf time.Time) []proposal.Proposal {
	return testkit.JSON[struct{ Proposals []proposal.Proposal }](s.Project, "run", "--json", "--as-of", asOf.Format(time.RFC3339)).Proposals
}

// Log writes the series, each from start to end, to a file in logs.
func (s *Scene) Log(name string, start, end time.Time, all ...synth.Series) {
	var log strings.Builder
	for _, series := range all {
		series.Start, series.End = start, end
		if err := series.Write(&log); err != nil {
			s.T.Fatal(err)
		}
	}
	s.Write("logs/"+name, log.String())
}

// HasOverlay tells whether a context has its own text of a skill.
func (s *Scene) HasOverlay(context, skill string) bool {
	_, err := os.Stat(s.Path("overlays/" + context + "/skills/" + skill + ".md"))
	return err == nil
}

// Server is a running skillmend serve.
type Server struct {
	// URL has no final slash. Token is the one that the server made.
	URL, Token string
	// Stop interrupts the server, requires that it ends well, and returns what it logged.
	Stop func() string
}

// Serve starts the server on a free port of the loopback address.
func Serve(p *testkit.Project, args ...string) *Server {
	p.T.Helper()
	var log bytes.Buffer
	cmd := p.Command("skillmend", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Stderr = &log
	cmd.Cancel = func() error { return nil } // Stop ends it.
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.T.Fatal(err)
	}
	s := &Server{}
	for lines := bufio.NewScanner(stdout); s.Token == "" && lines.Scan(); {
		switch label, value, _ := strings.Cut(lines.Text(), ": "); label {
		case "Review page":
			s.URL = strings.TrimSuffix(value, "/")
		case "Admin token":
			s.Token = value
		}
	}
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	s.Stop = sync.OnceValue(func() string {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if !cmd.ProcessState.Success() {
			p.T.Errorf("skillmend serve: %s\n%s", cmd.ProcessState, &log)
		}
		return log.String()
	})
	p.T.Cleanup(func() { s.Stop() })
	if s.Token == "" {
		p.T.Fatal("skillmend serve printed no token")
	}
	return s
}
