package config

import "time"

// Verify sets how an edit is checked and evaluated before it is delivered.
type Verify struct {
	// Command is the user's evaluation. It runs on the old and on the new file, whose path is added as its last argument.
	Command []string `yaml:"command"`
	// Grader is the user's program that passes or fails one replayed run.
	Grader []string `yaml:"grader"`
	// Timeout bounds one run of Command or Grader.
	Timeout time.Duration `yaml:"timeout"`
	// Tolerance is how far the score of Command may fall before the edit is refused.
	Tolerance float64 `yaml:"tolerance"`
	Guards    Guards  `yaml:"guards"`
}

// Guards are the limits on one proposal. Sizes count the characters of the skill's instructions.
type Guards struct {
	MaxEdits int `yaml:"max_edits"`
	// MaxGrowth is a fraction. A skill may grow by it or by MaxGrowthChars, whichever is more.
	MaxGrowth      float64 `yaml:"max_growth"`
	MaxGrowthChars int     `yaml:"max_growth_chars"`
	// MaxShrink is the fraction that a skill may lose.
	MaxShrink float64 `yaml:"max_shrink"`
	// AllowedHosts are those to which an edit may add a URL.
	AllowedHosts Strings `yaml:"allowed_hosts"`
}

func defaultVerify() Verify {
	return Verify{Timeout: 4 * time.Minute, Guards: Guards{MaxEdits: 4, MaxGrowth: 0.25, MaxGrowthChars: 1500, MaxShrink: 0.25}}
}

func (v Verify) validate(f *violations) {
	f.require(len(v.Command) == 0 || v.Command[0] != "", "verify.command", "must start with a program")
	f.require(len(v.Grader) == 0 || v.Grader[0] != "", "verify.grader", "must start with a program")
	f.require(v.Timeout > 0, "verify.timeout", "must be positive, such as 4m")
	f.require(v.Tolerance >= 0, "verify.tolerance", "must not be negative")
	f.require(v.Guards.MaxEdits >= 1, "verify.guards.max_edits", "must be at least 1")
	f.require(v.Guards.MaxGrowth >= 0 && v.Guards.MaxGrowth <= 100, "verify.guards.max_growth", "must be a fraction from 0 to 100, such as 0.25")
	f.require(v.Guards.MaxGrowthChars >= 0, "verify.guards.max_growth_chars", "must not be negative")
	f.require(v.Guards.MaxShrink >= 0 && v.Guards.MaxShrink <= 1, "verify.guards.max_shrink", "must be a fraction from 0 to 1")
}
