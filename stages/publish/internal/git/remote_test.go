package git

import (
	"net/url"
	"testing"
)

func TestWhereTheTokenMayGo(t *testing.T) {
	for _, c := range []struct {
		api, remote string
		want        bool
	}{
		{"https://api.forge.invalid", "https://forge.invalid/acme/skills", true},
		{"https://forge.invalid/api/v3", "https://someone@FORGE.invalid/acme/skills.git", true},
		{"http://forge.invalid:3000/api/v1", "http://forge.invalid:3000/acme/skills.git", true},
		{"https://api.forge.invalid", "http://forge.invalid/acme/skills", false},
		{"https://api.forge.invalid", "https://other.invalid/acme/skills", false},
		{"https://api.forge.invalid", "https://someone:own@forge.invalid/acme/skills", false},
		{"https://api.forge.invalid", "ssh://git@forge.invalid/acme/skills", false},
	} {
		api, _ := url.Parse(c.api)
		remote, _ := url.Parse(c.remote)
		if got := (Credential{Token: "token", API: api}).covers(remote); got != c.want {
			t.Errorf("%s with the API %s: got %t", c.remote, c.api, got)
		}
	}
}
