package config

// Verify sets how an edit is evaluated before it is delivered.
type Verify struct {
	Command []string `yaml:"command"`
}

func defaultVerify() Verify {
	return Verify{}
}

func (v Verify) validate(f *faults) {
	f.require(len(v.Command) == 0 || v.Command[0] != "", "verify.command", "must start with a program")
}
