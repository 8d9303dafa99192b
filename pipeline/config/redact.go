package config

import "regexp"

// Redact adds to what skillmend hides in text that leaves the lake.
type Redact struct {
	// Patterns are regular expressions. Whatever one matches is hidden.
	Patterns Strings `yaml:"patterns"`
}

func (r Redact) validate(f *violations) {
	for _, pattern := range r.Patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			f.require(false, "redact.patterns", "has a malformed pattern: "+err.Error())
			continue
		}
		f.require(!compiled.MatchString(""), "redact.patterns", "has a pattern that matches empty text: "+pattern)
	}
}
