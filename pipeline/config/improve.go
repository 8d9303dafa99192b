package config

// Improve sets which flagged skills get a proposal.
type Improve struct {
	// MaxProposals holds for one run and one scope.
	MaxProposals int     `yaml:"max_proposals"`
	Exclude      Strings `yaml:"exclude"`
	// CooldownDays is how long a skill rests after a declined or reverted proposal.
	CooldownDays int `yaml:"cooldown_days"`
}

func defaultImprove() Improve {
	return Improve{MaxProposals: 3, CooldownDays: 14}
}

func (i Improve) validate(f *faults) {
	f.require(i.MaxProposals >= 0, "improve.max_proposals", "must not be negative")
	f.require(i.CooldownDays >= 0, "improve.cooldown_days", "must not be negative")
}
