package cli

import "github.com/skillmend/skillmend/pipeline/runner"

func (a *app) printSummary(s *runner.Summary) error {
	if a.flags.json {
		return printJSON(a.stdout, s)
	}
	if s.Ingested != nil {
		printIngested(a.stdout, s.Ingested)
	}
	if s.Analyzed != nil {
		printAnalyzed(a.stdout, s.Analyzed)
	}
	return nil
}
