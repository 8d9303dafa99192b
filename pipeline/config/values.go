package config

import (
	"net/url"
	"strings"

	"gopkg.in/yaml.v3"
)

// Strings is a list setting. A single value may stand for a list of one.
type Strings []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Strings) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(s))
	}
	*s = nil
	if node.Value != "" {
		*s = Strings{node.Value}
	}
	return nil
}

// Error is a configuration that cannot be used.
type Error struct {
	// Path is the file, or empty when the faults do not come from one.
	Path   string
	Faults []string
}

func (e *Error) Error() string {
	text := strings.Join(e.Faults, "; ")
	if e.Path == "" {
		return text
	}
	return e.Path + ": " + text
}

type violations []string

func (f *violations) require(holds bool, key, rule string) {
	if !holds {
		*f = append(*f, key+" "+rule)
	}
}

// requireURL accepts an empty value. Credentials are refused because addresses end up in messages.
func (f *violations) requireURL(value, key string) {
	u, err := url.Parse(value)
	valid := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
	f.require(value == "" || valid, key, "must be an http or https address without credentials")
}
