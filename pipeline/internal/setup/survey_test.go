package setup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func TestOriginInEachSpelling(t *testing.T) {
	p := testkit.NewProject(t)
	p.Git("init")
	for url, want := range map[string]string{
		"git@github.com:qa/skills.git":              "github.com qa/skills",
		"https://github.com/qa/skills.js":           "github.com qa/skills.js",
		"https://u:p@ss@forge.test:3000/qa/skills/": "forge.test:3000 qa/skills",
		"ssh://git@forge.test:2222/qa/skills.git":   "forge.test qa/skills",
		"/srv/git/qa/skills.git":                    " ",
		"../qa/skills":                              " ",
	} {
		p.Git("config", "remote.origin.url", url)
		if host, repo := origin(t.Context(), p.Dir); host+" "+repo != want {
			t.Errorf("%s: got %q and %q, want %q", url, host, repo, want)
		}
	}
}

func TestTranscriptsAreThoseOfThisProject(t *testing.T) {
	claude := t.TempDir()
	want := filepath.Join(claude, "projects", "-srv-my-app-v2")
	if err := os.MkdirAll(want, 0o755); err != nil {
		t.Fatal(err)
	}
	if got, _ := Transcripts(claude, "/srv/my_app.v2"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, found := Transcripts(claude, "/srv/other"); found {
		t.Errorf("found %q for another project", got)
	}
}
