package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// report is a verdict on a commit that a night has already reported.
type report struct {
	SkillName string `json:"skill_name"`
	Commit    string `json:"commit"`
	Verdict   string `json:"verdict"`
}

func reportOf(e runner.Event) report { return report{e.SkillName, e.Commit, e.Kind} }

func reportedPath(run *runner.Run) string { return filepath.Join(run.Config.Data, "reported.json") }

func readReported(run *runner.Run) (reports []report, err error) {
	text, err := os.ReadFile(reportedPath(run))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil {
		err = json.Unmarshal(text, &reports)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read, so verdicts on commits may be reported again: %w", reportedPath(run), err)
	}
	return reports, nil
}

// Unreported returns the verdicts on commits that no earlier night has reported.
func Unreported(run *runner.Run, verdicts []runner.Event) []runner.Event {
	if len(verdicts) == 0 {
		return nil
	}
	reports, err := readReported(run)
	if err != nil {
		run.Log.Warnf("%v", err)
	}
	return slices.DeleteFunc(slices.Clone(verdicts), func(e runner.Event) bool { return slices.Contains(reports, reportOf(e)) })
}

// MarkReported records the verdicts on commits that are among the run's events.
func MarkReported(run *runner.Run) error {
	var told []report
	for _, e := range run.Summary.Events {
		if e.Commit != "" {
			told = append(told, reportOf(e))
		}
	}
	if len(told) == 0 {
		return nil
	}
	earlier, _ := readReported(run) // Unreported has warned of a damaged file, which this replaces.
	text, err := json.Marshal(append(earlier, told...))
	if err != nil {
		return err
	}
	return renameio.WriteFile(reportedPath(run), text, lake.FileMode)
}
