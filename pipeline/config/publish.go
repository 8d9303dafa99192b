package config

import "regexp"

// Publish sets where proposals are delivered.
type Publish struct {
	// OverlayDir holds <context id>/skills/. With it, each context is mended apart from the others.
	OverlayDir string `yaml:"overlay_dir"`
	Repo       string `yaml:"repo"`
	APIURL     string `yaml:"api_url"`
	TokenEnv   string `yaml:"token_env"`
	Remote     string `yaml:"remote"`
	Base       string `yaml:"base"`
	MaxOpen    int    `yaml:"max_open"`
}

var ownerAndName = regexp.MustCompile(`^[\w][\w.-]*/[\w.-]+$`)

func defaultPublish() Publish {
	return Publish{TokenEnv: "GITHUB_TOKEN", Remote: "origin", MaxOpen: 5}
}

func (p Publish) validate(f *faults) {
	f.require(p.Repo == "" || ownerAndName.MatchString(p.Repo), "publish.repo", "must be owner/name")
	f.requireURL(p.APIURL, "publish.api_url")
	f.require(p.MaxOpen >= 0, "publish.max_open", "must not be negative")
}
