package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Serve sets up the review page and the schedule.
type Serve struct {
	// Listen is the host and port that the page is served on.
	Listen string `yaml:"listen"`
	// URL is the address at which people reach the page, where that is a proxy's address or a host name.
	// Notifications link to it, and its host is accepted in requests. Empty means http:// and Listen.
	URL string `yaml:"url"`
	// Schedule is a cron expression, read in the timezone setting, at which serve runs the pipeline. Empty means never.
	Schedule string `yaml:"schedule"`
}

func defaultServe() Serve {
	return Serve{Listen: "127.0.0.1:8377"}
}

func (s Serve) validate(f *violations) {
	_, port, err := net.SplitHostPort(s.Listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	f.require(err == nil, "serve.listen", "must be a host and a port, such as 127.0.0.1:8377")
	if s.Schedule != "" {
		_, err := parseSchedule(s.Schedule)
		f.require(err == nil, "serve.schedule", fmt.Sprintf(`must be a cron expression such as "0 3 * * 1" (%v)`, err))
	}
	f.requireURL(s.URL, "serve.url")
	if u, err := url.Parse(s.URL); err == nil {
		f.require(strings.Trim(u.Path, "/") == "" && u.RawQuery == "", "serve.url", "must have no path: the page is served at the root of its host")
	}
}

// Next returns the first scheduled time after another, in that time's zone. The schedule must be set and valid.
func (s Serve) Next(after time.Time) time.Time {
	schedule, _ := parseSchedule(s.Schedule)
	return schedule.Next(after)
}

func parseSchedule(expression string) (cron.Schedule, error) {
	// The parser panics on a zone with nothing after it.
	if expression = strings.Join(strings.Fields(expression), " "); strings.Contains(expression, "=") && !strings.Contains(expression, " ") {
		return nil, errors.New("it has no times")
	}
	schedule, err := cron.ParseStandard(expression)
	if err == nil && schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that day never comes")
	}
	return schedule, err
}

// Notify sets where news of proposals, reverts and failed runs goes.
type Notify struct {
	// URLsEnv names the environment variable that holds the addresses, separated by spaces. They contain secrets.
	URLsEnv string `yaml:"urls_env"`
}

func defaultNotify() Notify {
	return Notify{URLsEnv: "SKILLMEND_NOTIFY_URLS"}
}

func (n Notify) validate(f *violations) {
	f.require(variableName.MatchString(n.URLsEnv), "notify.urls_env", "must be the name of an environment variable")
}
