package review

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/skillmend/skillmend/pipeline/inert"
)

const (
	cookieName  = "skillmend_session"
	sessionLife = 12 * time.Hour
)

// sessions are kept in memory, so a restart, which may change the token, ends them all.
type sessions struct {
	mu   sync.Mutex
	byID map[string]session
}

type session struct {
	visitor
	ends time.Time
}

func (s *sessions) start(name string) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]session{}
	}
	maps.DeleteFunc(s.byID, func(_ string, old session) bool { return time.Now().After(old.ends) })
	id = rand.Text()
	s.byID[id] = session{visitor{Name: name, CSRF: rand.Text()}, time.Now().Add(sessionLife)}
	return id
}

func (s *sessions) find(r *http.Request) (visitor, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.byID[sessionID(r)]
	return found.visitor, time.Now().Before(found.ends)
}

func (s *sessions) end(r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byID, sessionID(r))
}

func sessionID(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// login is the form that stands in for any page until the visitor is known.
type login struct {
	// Next is the page that was asked for.
	Next, Name, Problem string
}

func (s *server) askToLogIn(w http.ResponseWriter, r *http.Request, form login) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	s.render(w, r, http.StatusUnauthorized, "login.html", form)
}

// loginRedirectTarget matches the addresses to which a login may lead on.
var loginRedirectTarget = regexp.MustCompile(`^/(|report|skill-quality|skill|runs?|proposals/\w+)(\?[!-~]*)?$`)

func (s *server) logIn(w http.ResponseWriter, r *http.Request) {
	form := login{Next: r.PostFormValue("next"), Name: inert.Cut(inert.Line(r.PostFormValue("name")), 60)}
	if !loginRedirectTarget.MatchString(form.Next) {
		form.Next = "/"
	}
	if right, err := s.checkToken(w, r, r.PostFormValue("token")); err != nil {
		s.fail(w, r, err)
		return
	} else if !right {
		form.Problem = "That is not the admin token."
		s.askToLogIn(w, r, form)
		return
	}
	s.setCookie(w, r, s.sessions.start(cmp.Or(form.Name, defaultName)), int(sessionLife.Seconds()))
	http.Redirect(w, r, form.Next, http.StatusSeeOther)
}

func (s *server) logOut(w http.ResponseWriter, r *http.Request) {
	s.sessions.end(r)
	s.setCookie(w, r, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

// The cookie is Lax, not Strict, so that a link in a notification opens without another login.
func (s *server) setCookie(w http.ResponseWriter, r *http.Request, id string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: id, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:") || (s.URL.Scheme == "https" && strings.EqualFold(hostName(r), s.URL.Hostname())),
	})
}
