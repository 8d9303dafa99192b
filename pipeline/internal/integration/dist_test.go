//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

func TestReleaseArchiveRunsTheDemoAwayFromTheCheckout(t *testing.T) {
	out := t.TempDir()
	checkout := &testkit.Project{T: t, Dir: testkit.Root(), Env: os.Environ()}
	checkout.Exec("make", "dist", "DIST="+out)

	p := testkit.NewProject(t)
	p.Exec("sh", "-c", `cd "$0" && sha256sum --check checksums.txt && tar -xzf *.tar.gz --strip-components=1 -C "$1"`, out, p.Dir)
	for _, name := range []string{"LICENSE", "THIRD_PARTY_LICENSES", "completions/skillmend.bash", "completions/skillmend.zsh", "completions/skillmend.fish"} {
		if p.Read(name) == "" {
			t.Errorf("%s is empty", name)
		}
	}
	want := "commit " + strings.TrimSpace(checkout.Exec("git", "rev-parse", "HEAD")) + ", data format "
	if got := p.Exec(p.Path("skillmend"), "version"); !strings.Contains(got, want) {
		t.Errorf("version is %q, want %q in it", got, want)
	}
	if got := p.Exec(p.Path("skillmend"), "demo", filepath.Join(t.TempDir(), "demo")); !strings.Contains(got, "+++ b/skills/execution.yaml") {
		t.Errorf("the demo shows no diff:\n%s", got)
	}
}
