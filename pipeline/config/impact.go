package config

// Impact sets how a live edit is measured, and what follows from the verdict.
type Impact struct {
	Days int `yaml:"days"`
	// RevertOverlays undoes an overlay that regressed.
	RevertOverlays bool `yaml:"revert_overlays"`
	// RevertMerges opens a pull request that undoes a merged edit that regressed.
	RevertMerges bool `yaml:"revert_merges"`
	// Promote offers an overlay that improved to the global skill.
	Promote bool `yaml:"promote"`
}

func defaultImpact() Impact {
	return Impact{Days: 30, RevertOverlays: true, RevertMerges: true, Promote: true}
}

func (i Impact) validate(f *violations) {
	f.require(i.Days >= 1 && i.Days <= 36500, "impact.days", "must be from 1 to 36500")
}
