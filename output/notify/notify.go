// Package notify tells people of concerns, proposals, reverts and failed runs: by webhook, Slack, Telegram, e-mail
// or any other service that shoutrrr knows.
package notify

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/nicholas-fedor/shoutrrr"
	"github.com/nicholas-fedor/shoutrrr/pkg/router"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"github.com/skillmend/skillmend/pipeline/redact"
)

// Sender delivers messages to a list of addresses. Its errors name an address by its place and scheme, never by its text.
type Sender struct {
	targets []target
}

type target struct {
	name   string
	router *router.ServiceRouter
}

// NewSender parses addresses separated by white space. It returns the sender for the usable ones,
// and an error for each of the others.
func NewSender(addresses string) (*Sender, error) {
	s := &Sender{}
	var errs []error
	for i, address := range strings.Fields(addresses) {
		redact.AddSecret(address)
		name := fmt.Sprintf("address %d", i+1)
		u, err := url.Parse(address)
		if err != nil || u.Scheme == "" || u.Opaque != "" {
			errs = append(errs, fmt.Errorf("%s is no URL", name))
			continue
		}
		name += " (" + u.Scheme + ")"
		// The library's own message would quote parts of the address.
		service, err := shoutrrr.CreateSenderWithOptions(types.SenderOptions{}, serviceURL(u))
		if err != nil {
			errs = append(errs, fmt.Errorf("%s names no known service, or lacks something that its service needs", name))
			continue
		}
		s.targets = append(s.targets, target{name, service})
	}
	return s, errors.Join(errs...)
}

// serviceURL makes a plain web address a webhook that gets {"title", "text"}, which Slack and Mattermost accept too.
func serviceURL(u *url.URL) string {
	if u.Scheme != "http" && u.Scheme != "https" {
		return u.String()
	}
	query := u.Query()
	query.Set("template", "json")
	query.Set("messagekey", "text")
	query.Set("disabletls", strconv.FormatBool(u.Scheme == "http"))
	u.Scheme, u.RawQuery = "generic", query.Encode()
	return u.String()
}

// Len counts the usable addresses.
func (s *Sender) Len() int { return len(s.targets) }

// The errors of HTTP calls quote the address called, which holds the token.
var webAddress = regexp.MustCompile(`"?\w+://\S+`)

// Send delivers m to every address at once, and waits up to ten seconds. A failing address does not hold up the others.
func (s *Sender) Send(m Message) error {
	errs := make([]error, len(s.targets))
	var wg sync.WaitGroup
	for i, t := range s.targets {
		wg.Go(func() {
			if err := errors.Join(t.router.Send(m.Text, &types.Params{types.TitleKey: m.Title})...); err != nil {
				errs[i] = fmt.Errorf("%s: %s", t.name, webAddress.ReplaceAllString(err.Error(), "[address]"))
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}
