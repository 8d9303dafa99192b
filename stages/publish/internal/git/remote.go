package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// Remote is a remote of a repository, with the branches that it had when it was opened.
type Remote struct {
	repo Repo
	name string
	env  []string
	// Default is its default branch, where it has one.
	Default string
	heads   map[string]string
}

// Credential is a token, and the API that it is meant for.
type Credential struct {
	Token string
	API   *url.URL
}

// covers tells whether the token may be sent to a remote's address. The user's own credentials in an address come first.
func (c Credential) covers(address *url.URL) bool {
	secure := address.Scheme == "https" || address.Scheme == "http" && c.API.Scheme == "http"
	_, hasPassword := address.User.Password()
	host, api := strings.ToLower(address.Hostname()), strings.ToLower(c.API.Hostname())
	return c.Token != "" && secure && !hasPassword && (api == host || api == "api."+host)
}

// environment hands git the token as settings for these addresses alone, so that it is in no argument, URL or file.
func (c Credential) environment(addresses []string) []string {
	count := 0
	for _, variable := range new(exec.Cmd).Environ() {
		if value, found := strings.CutPrefix(variable, "GIT_CONFIG_COUNT="); found {
			count, _ = strconv.Atoi(value)
		}
	}
	var env []string
	set := func(key, value string) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	for _, address := range addresses {
		if u, err := url.Parse(address); err == nil && c.covers(u) {
			// The empty value drops the header that actions/checkout leaves behind: GitHub refuses two.
			set("http."+address+".extraHeader", "")
			set("http."+address+".extraHeader", "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+c.Token)))
		}
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}

// Elsewhere tells whether a remote is known to be another repository than owner/name. A path on this machine tells nothing.
func (r Repo) Elsewhere(ctx context.Context, remote, ownerAndName string) bool {
	address, _ := r.run(ctx, "remote", "get-url", "--push", remote)
	if !strings.Contains(address, ":") || strings.HasPrefix(address, "file:") {
		return false
	}
	path := strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(address, ":", "/"), "/"), ".git")
	return !strings.HasSuffix(strings.ToLower(path), "/"+strings.ToLower(ownerAndName))
}

// Remote asks a remote for its branches.
func (r Repo) Remote(ctx context.Context, name string, credential Credential) (*Remote, error) {
	fetchURL, err := r.run(ctx, "remote", "get-url", name)
	if err != nil {
		return nil, fmt.Errorf("%w; add that remote to %s, or set publish.remote", err, r.Root)
	}
	pushURL, err := r.run(ctx, "remote", "get-url", "--push", name)
	if err != nil {
		return nil, err
	}
	remote := &Remote{repo: r, name: name, env: credential.environment([]string{fetchURL, pushURL}), heads: map[string]string{}}
	listing, err := remote.run(ctx, "ls-remote", "--symref", name, "HEAD", "refs/heads/*")
	for line := range strings.SplitSeq(listing, "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		if branch, found := strings.CutPrefix(value, "ref: refs/heads/"); found && ref == "HEAD" {
			remote.Default = branch
		} else if branch, found := strings.CutPrefix(ref, "refs/heads/"); found {
			remote.heads[branch] = value
		}
	}
	return remote, err
}

// Fetch returns the commit at the tip of a branch, or "" where the remote has no such branch. No local ref moves.
func (m *Remote) Fetch(ctx context.Context, branch string) (string, error) {
	tip := m.heads[branch]
	if tip == "" {
		return "", nil
	}
	if known, err := m.repo.Resolve(ctx, tip); known != "" || err != nil {
		return known, err
	}
	_, err := m.run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--refmap=",
		m.name, "refs/heads/"+branch)
	return tip, err
}

// Push creates a branch. It is never forced.
func (m *Remote) Push(ctx context.Context, branch, commit string) error {
	if _, err := m.run(ctx, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", m.name, commit+":refs/heads/"+branch); err != nil {
		return explainPush(err)
	}
	m.heads[branch] = commit
	return nil
}

// The messages with which GitHub and Gitea refuse a push.
var (
	saysUnsigned  = regexp.MustCompile(`verified signatures|unverified commit`)
	saysForbidden = regexp.MustCompile(`returned error: 403|permission denied for writing`)
)

func explainPush(err error) error {
	switch {
	case saysUnsigned.MatchString(err.Error()):
		return fmt.Errorf("%w; set commit.gpgSign, user.signingKey and user.email in git, with a key that the forge knows", err)
	case saysForbidden.MatchString(err.Error()):
		return fmt.Errorf("%w; the token needs write access to the repository's contents (contents: write in a workflow)", err)
	}
	return err
}

// Base returns the name and the tip of the wanted branch, or of the default one.
func (m *Remote) Base(ctx context.Context, wanted string) (branch, commit string, err error) {
	branch = cmp.Or(wanted, m.Default)
	if err = m.CheckBase(wanted); err == nil {
		commit, err = m.Fetch(ctx, branch)
	}
	return branch, commit, err
}

// CheckBase returns an error where the remote lacks the wanted branch, or a default one. It fetches nothing.
func (m *Remote) CheckBase(wanted string) error {
	if branch := cmp.Or(wanted, m.Default); m.heads[branch] == "" {
		return fmt.Errorf("the remote %s has no branch %s; push it, or set publish.base", m.name, cmp.Or(branch, "as its default"))
	}
	return nil
}

func (m *Remote) run(ctx context.Context, args ...string) (string, error) {
	return m.repo.line(ctx, call{args: args, env: m.env})
}
