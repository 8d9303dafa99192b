package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

// source is a kind of input.
type source struct {
	// setting names it in skillmend.yaml, and file is its file or folder in a project.
	setting, file string
}

var (
	spanSource       = source{"spans", "spans.jsonl"}
	archiveSource    = source{"archives", "archive.json"}
	transcriptSource = source{"transcripts", "transcripts"}
)

// project is a folder with an input, a data directory, and a git repository of the standard skills.
type project struct {
	b      *bench
	dir    string
	source source
}

// newProject leaves it to the caller to write the input.
func (b *bench) newProject(name string, from source) (project, error) {
	p := project{b, filepath.Join(b.dir, name), from}
	return p, errors.Join(emptyDir(p.dir), p.reset())
}

func (p project) input() string { return filepath.Join(p.dir, p.source.file) }
func (p project) data() string  { return filepath.Join(p.dir, "data") }
func (p project) repo() string  { return filepath.Join(p.dir, "repo") }

func (p project) remove() error { return os.RemoveAll(p.dir) }

// reset removes the data directory and makes the repository anew, without the branches of an earlier night.
func (p project) reset() error {
	if err := errors.Join(os.RemoveAll(p.data()), emptyDir(p.repo())); err != nil {
		return err
	}
	config := fmt.Sprintf("data: ../data\n%s: [../%s]\nevidence: {transcripts: true}\n", p.source.setting, p.source.file)
	if err := os.WriteFile(filepath.Join(p.repo(), "skillmend.yaml"), []byte(config), 0o600); err != nil {
		return err
	}
	for _, skill := range synth.StandardSkills() {
		dir := filepath.Join(p.repo(), "skills", skill.Name)
		text := fmt.Sprintf("---\nname: %[1]s\ndescription: Does the work of %[1]s. Use it when asked to.\n---\n%[2]s", skill.Name, skill.Instructions())
		if err := errors.Join(emptyDir(dir), os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return p.commitSkills()
}

// commitSkills dates the commit before every run.
func (p project) commitSkills() error {
	date := asOf.AddDate(-2, 0, 0).Format(time.RFC3339)
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"add", "."},
		{"-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message=Add the skills"},
	} {
		git := p.b.newProcess(p.repo(), "git", args...)
		git.Env = append(git.Env, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
		if _, _, err := p.b.measure(git); err != nil {
			return err
		}
	}
	return nil
}

// skillmend prepares a command of the product in the repository.
func (p project) skillmend(args ...string) *process {
	return p.b.newProcess(p.repo(), p.b.skillmend, append(args, "--as-of", asOf.Format(time.RFC3339))...)
}
