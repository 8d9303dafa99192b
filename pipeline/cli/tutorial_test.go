package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

// The steps after the dry run need a real model.
func TestTheTutorialShowsWhatItsFirstStepsPrint(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs/tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	p := testkit.NewProject(t)
	if err := os.CopyFS(p.Path("."), os.DirFS(filepath.Join(testkit.Root(), "docs/tutorial"))); err != nil {
		t.Fatal(err)
	}
	p.Git("init")
	p.Git("add", "skills")
	p.Git("commit", "--message", "Add the skill")

	firstSteps, _, _ := strings.Cut(string(page), "## 5.")
	printed, compared := "", 0
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(firstSteps, -1) {
		switch language, text := block[1], block[2]; language {
		case "sh":
			for line := range strings.Lines(text) {
				if arguments, ok := strings.CutPrefix(line, "skillmend "); ok {
					printed = p.Exec("skillmend", strings.Fields(arguments)...)
				}
			}
		case "yaml":
			p.Write("skillmend.yaml", p.Read("skillmend.yaml")+text)
		default:
			wantText(t, printed, strings.TrimSpace(text))
			compared++
		}
	}
	if compared != 4 {
		t.Errorf("compared %d outputs, want 4", compared)
	}
}
