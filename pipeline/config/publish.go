package config

import (
	"regexp"
	"strings"
)

// Publish sets where proposals are delivered.
type Publish struct {
	// OverlayDir holds <context id>/skills/. With it, each context is mended apart from the others.
	OverlayDir string `yaml:"overlay_dir"`
	// Repo is the owner/name that gets pull requests. Without it, an edit stays on a local branch.
	Repo string `yaml:"repo"`
	// APIURL is GitHub Enterprise's /api/v3/ or Gitea's /api/v1/. Empty means GITHUB_API_URL, else github.com.
	APIURL string `yaml:"api_url"`
	// TokenEnv names the environment variable that holds the forge's token.
	TokenEnv string `yaml:"token_env"`
	// Remote is the git remote that branches are pushed to.
	Remote string `yaml:"remote"`
	// Base is the branch that edits start from. Empty means the remote's default branch.
	Base string `yaml:"base"`
	// MaxOpen is the most pull requests of skillmend's that may be open at once.
	MaxOpen int `yaml:"max_open"`
	// Labels go on each pull request.
	Labels Strings `yaml:"labels"`
	// Reviewers are asked to review each pull request: user names, or org/team.
	Reviewers Strings `yaml:"reviewers"`
	// Draft opens pull requests as drafts.
	Draft bool `yaml:"draft"`
	// QuoteRuns lets a pull request's body and a commit message quote what users and tools said in runs.
	QuoteRuns bool `yaml:"quote_runs"`
}

var (
	ownerAndName = regexp.MustCompile(`^\w[\w.-]*/\.*[\w-][\w.-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// What git forbids in the name of a branch or remote, and a leading hyphen, which it would read as an option.
	notRefName = regexp.MustCompile(`^[-/]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|[./]$`)
)

func defaultPublish() Publish {
	return Publish{TokenEnv: "GITHUB_TOKEN", Remote: "origin", MaxOpen: 5}
}

func (p Publish) validate(f *violations) {
	f.require(p.Repo == "" || ownerAndName.MatchString(p.Repo), "publish.repo", "must be owner/name")
	f.requireURL(p.APIURL, "publish.api_url")
	f.require(isVariableName(p.TokenEnv), "publish.token_env", "must be the name of an environment variable")
	f.require(p.Remote != "" && !notRefName.MatchString(p.Remote), "publish.remote", "must be the name of a git remote")
	f.require(!notRefName.MatchString(p.Base), "publish.base", "must be the name of a branch")
	f.require(p.MaxOpen >= 0, "publish.max_open", "must not be negative")
}

// isVariableName refuses a GitHub token given in a variable's place, which has the form of a name.
func isVariableName(name string) bool {
	return variableName.MatchString(name) && !strings.HasPrefix(name, "ghp_") && !strings.HasPrefix(name, "github_pat_")
}
