package cli

import (
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

func TestTheProposalTableMarksInferredOutcomes(t *testing.T) {
	var out strings.Builder
	err := printProposalTable(&out, config.Default(t.TempDir()), []*proposal.Proposal{
		{Evidence: proposal.Evidence{FailedExecutions: 3, TotalExecutions: 5, Inferred: true}},
		{Evidence: proposal.Evidence{FailedExecutions: 4, TotalExecutions: 5}},
	})
	if text := out.String(); err != nil || !strings.Contains(text, "3 of 5 (inferred)") || strings.Count(text, "inferred") != 1 {
		t.Errorf("got %v and\n%s", err, text)
	}
}
