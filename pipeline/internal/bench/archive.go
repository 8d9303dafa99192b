package main

import (
	"fmt"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

// archive measures an archive of sessions, at full size and at a quarter of it.
func (b *bench) archive() error {
	var trials []trial
	for _, entries := range []int{b.entries, b.entries / 4} {
		p, err := b.newProject(fmt.Sprint("archive-", entries), archiveSource)
		if err != nil {
			return err
		}
		if err := writeArchive(p.input(), entries); err != nil {
			return err
		}
		trials = append(trials, p.archiveNight(entries))
	}
	costs, err := medians(b.repeats, trials...)
	if err != nil {
		return err
	}
	check(fmt.Sprintf("Archive of %d entries: ingest and five analyses", b.entries),
		fmt.Sprintf("%s: %.1f times a quarter of it", costs[0], costs[0].wall/costs[1].wall), "4.4 times", costs[0].wall <= 4.4*costs[1].wall)
	return nil
}

func writeArchive(path string, entries int) error {
	return appendTo(path, synth.Archive{
		Seed: 1, Skill: "task", Phases: []string{"alignment", "planning", "execution", "finalization"},
		Start: asOf.AddDate(-1, 0, 0), End: asOf, Entries: entries,
	}.Write)
}

func (p project) archiveNight(entries int) trial {
	return func() (cost, error) {
		total, err := p.firstIngest(entries)()
		for _, tool := range []string{"sbs_skill_stats", "sbs_phase_transition_health", "sbs_interruption_analysis", "sbs_gate_failures", "sbs_tag_effectiveness"} {
			if err != nil {
				break
			}
			var c cost
			c, _, err = p.b.measure(p.skillmend("stats", tool, "--json"))
			total = total.plus(c)
		}
		return total, err
	}
}
