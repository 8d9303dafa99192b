package skills

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, roots ...string) *Registry {
	t.Helper()
	r, err := Load(roots)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func named(name string) string { return "---\nname: " + name + "\n---\nGo.\n" }

func fileNames(r *Registry) map[string]string {
	names := map[string]string{}
	for _, s := range r.All() {
		names[s.Name] = s.FileName
	}
	return names
}

func TestLoadFindsSkillsAndNothingElse(t *testing.T) {
	dir := tree(t, map[string]string{
		"skills/general/researcher.md": named("research"), "skills/general/researcher.cases.yaml": "name: x",
		"skills/run.yml": "name: run", "skills/README.md": "# Skills", "skills/ci.yaml": "on: push", "skills/._run.yml": "\x00",
		"skills/_deprecated/old.md": named("old"), "skills/big.md": strings.Repeat("x", 1<<20+1), "skills/agent.yaml": "metadata: {id: a}",
		"skills/pdf/SKILL.md": named("pdf"), "skills/pdf/forms.md": named("forms"), "skills/pdf/agents/client.yaml": "name: client",
		"skills/pdf/inner/SKILL.md": named("inner"), "elsewhere/SKILL.md": named("linked"),
	})
	for link, target := range map[string]string{"linked": "../elsewhere", "loop": ".", "again.yml": "run.yml", "gone": "nowhere"} {
		if err := os.Symlink(target, filepath.Join(dir, "skills", link)); err != nil {
			t.Fatal(err)
		}
	}
	r := mustLoad(t, dir+"/skills", dir+"/skills/general")
	check(t, len(r.All()), 5)
	check(t, fileNames(r), map[string]string{
		"research": "researcher.md", "run": "run.yml", "pdf": "pdf/SKILL.md", "inner": "inner/SKILL.md", "linked": "linked/SKILL.md",
	})
	check(t, brief(sortProblems(r.Skipped())), []string{
		"README.md:1 warning not-loaded", "big.md:1 error not-loaded", "ci.yaml:1 warning not-loaded", "gone:1 error not-loaded",
	})
	check(t, fileNames(mustLoad(t, dir+"/skills/**/{researcher,old}.md")), map[string]string{"research": "researcher.md"})
	if _, err := Load([]string{dir + "/absent"}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing root gave %v", err)
	}
}

func TestFindKnowsNamesPathsAndStems(t *testing.T) {
	r := mustLoad(t, tree(t, map[string]string{
		"general/researcher.md": named("research"), "general/search.md": named("web"), "code/search.md": named("grep"),
		"web.md": named("browse"), "tools/pdf/SKILL.md": named("read-pdf"), "a-copy.md": named("twice"), "twice.md": named("twice"),
	}))
	for logged, want := range map[string]string{
		"research": "researcher.md", "researcher": "researcher.md", "general/researcher": "researcher.md", "general/researcher.md": "researcher.md",
		"code/search": "grep/search.md", "web": "web/search.md", "pdf": "pdf/SKILL.md", "tools/pdf": "pdf/SKILL.md",
		"twice": "twice.md", "a-copy": "twice.md", "search": "", "SKILL.md": "", "SKILL": "", "": "", "general/../web": "",
	} {
		got := ""
		if s, ok := r.Find(logged); ok {
			got = s.FileName
			check(t, r.Aliases()[logged], s.Name)
		}
		check(t, logged+" "+got, logged+" "+want)
	}
}

func TestAnOverlayOverridesByNameInItsContextOnly(t *testing.T) {
	dir := tree(t, map[string]string{
		"skills/general/researcher.md": named("research"), "skills/pdf/SKILL.md": "Global.", "skills/other.md": "Go.",
		"overlays/one/skills/renamed.md": named("research"), "overlays/one/skills/pdf/SKILL.md": "Local.",
	})
	global := mustLoad(t, dir+"/skills")
	for context, overlay := range map[string]bool{"one": true, "two": false, "": false} {
		view, err := global.ForContext(dir+"/overlays", context)
		if err != nil {
			t.Fatal(err)
		}
		check(t, len(view.All()), 3)
		for _, logged := range []string{"general/researcher", "pdf"} {
			s, _ := view.Find(logged)
			check(t, s.Overlay, overlay)
			if path, _ := OverlayPath(dir+"/overlays", context, s.FileName); overlay {
				check(t, path, s.Path)
			}
		}
	}
}

func TestOverlayPathsStayInside(t *testing.T) {
	for _, id := range []string{"", ".", "..", "../../etc", "/etc", "a/b", `a\b`, ".git", "--force", "a\x00", "a\n", " a", "a\u202e", "\xff", strings.Repeat("a", 256)} {
		if path, err := OverlayPath("/o", id, "a.md"); !errors.Is(err, ErrUnsafePath) {
			t.Errorf("context %q gave %q, %v", id, path, err)
		}
	}
	for _, name := range []string{"", "../a.md", "/a.md", "a/../b.md", "a//b.md", "--force.md", "run.sh"} {
		if path, err := OverlayPath("/o", "c", name); !errors.Is(err, ErrUnsafePath) {
			t.Errorf("file %q gave %q, %v", name, path, err)
		}
	}
	if _, err := mustLoad(t).ForContext("/o", "../x"); !errors.Is(err, ErrUnsafePath) {
		t.Errorf("a view outside the overlays gave %v", err)
	}
	path, _ := OverlayPath("/o", "Équipe 7:a@b", "pdf/SKILL.md")
	check(t, path, "/o/Équipe 7:a@b/skills/pdf/SKILL.md")
}

func TestAnOverlayUnderARootIsNoGlobalSkill(t *testing.T) {
	dir := tree(t, map[string]string{
		"contexts/acme/skills/run.md": named("run"), "contexts/acme/skills/own/SKILL.md": named("own"), "lib/skills/run.md": named("run"),
	})
	for root, overlayDir := range map[string]string{".": "contexts", "**/*.md": "contexts", "lib/skills": "."} {
		r, err := LoadGlobal([]string{filepath.Join(dir, root)}, filepath.Join(dir, overlayDir))
		if err != nil {
			t.Fatal(err)
		}
		if all := r.All(); len(all) != 1 || all[0].Path != filepath.Join(dir, "lib/skills/run.md") {
			t.Errorf("the root %s gives %d skills: %v", root, len(all), fileNames(r))
		}
	}
}
