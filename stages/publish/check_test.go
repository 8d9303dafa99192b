package publish

import (
	"net/http"
	"strings"
	"testing"
)

func TestCheckForge(t *testing.T) {
	const writable = `{"permissions": {"pull": true, "push": true}}`
	for name, c := range map[string]struct {
		repository string
		change     func(*Publisher)
		want       string
	}{
		"a user's token":     {repository: writable},
		"an app's token":     {repository: `{"permissions": {"pull": false, "push": false}}`},
		"a token that reads": {repository: `{"permissions": {"pull": true}}`, want: "not push to it"},
		"archived":           {repository: `{"archived": true}`, want: "archived"},
		"no token":           {writable, func(pub *Publisher) { pub.Token = "" }, "GITHUB_TOKEN is empty"},
		"a wrong token":      {writable, func(pub *Publisher) { pub.Token = "expired" }, "the token is wrong"},
		"a wrong name":       {writable, func(pub *Publisher) { pub.Config.Publish.Repo = "acme/skils" }, "check publish.repo"},
		"a wrong remote":     {writable, func(pub *Publisher) { pub.Config.Publish.Remote = "upstream" }, "set publish.remote"},
		"a wrong base":       {writable, func(pub *Publisher) { pub.Config.Publish.Base = "trunk" }, "has no branch trunk"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newClone(t)
			w.hub.faults = append(w.hub.faults, func(out http.ResponseWriter, r *http.Request, _ http.Handler) bool {
				if r.URL.Path != "/api/v3/repos/acme/skills" {
					http.NotFound(out, r)
				} else {
					_, _ = out.Write([]byte(c.repository))
				}
				return true
			})
			if c.change != nil {
				c.change(w.publisher)
			}
			err := w.publisher.CheckForge(t.Context())
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			lacks(t, strings.Join(w.hub.requests, "\n"), "POST", "PATCH")
		})
	}
}
