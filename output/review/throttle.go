package review

import (
	"hash/maphash"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A client may send freeGuesses wrong tokens at once, and earns another each guessInterval.
	freeGuesses   = 20
	guessInterval = 6 * time.Second
	// maxClients bounds the memory. Clients beyond it share one allowance.
	maxClients = 10_000
)

// throttle limits how fast each client can guess the admin token.
type throttle struct {
	mu       sync.Mutex
	byClient map[netip.Prefix]*guesses
	prunedAt time.Time
}

// guesses are one client's wrong tokens.
type guesses struct {
	allowance *rate.Limiter
	// counted has the hashes of the last freeGuesses tokens that were counted.
	counted []uint64
}

var tokenSeed = maphash.MakeSeed()

// admit counts a wrong token, unless it was counted lately: a script with an old token learns nothing by repeating it.
// A refused token is not remembered, or the answer to its repetition would tell it from the right one.
func (g *guesses) admit(token string, now time.Time) bool {
	hash := maphash.String(tokenSeed, token)
	if slices.Contains(g.counted, hash) {
		return true
	}
	if !g.allowance.AllowN(now, 1) {
		return false
	}
	if len(g.counted) == freeGuesses {
		g.counted = slices.Delete(g.counted, 0, 1)
	}
	g.counted = append(g.counted, hash)
	return true
}

// admit counts a wrong token, and tells whether the client may learn if its token was right.
// A client without allowance is refused for the right token too, or it could go on guessing.
func (t *throttle) admit(client netip.Prefix, token string, right bool, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byClient == nil {
		t.byClient = map[netip.Prefix]*guesses{}
	}
	if now.Sub(t.prunedAt) >= guessInterval {
		t.prunedAt = now
		maps.DeleteFunc(t.byClient, func(_ netip.Prefix, g *guesses) bool { return g.allowance.TokensAt(now) >= freeGuesses })
	}
	if t.byClient[client] == nil && len(t.byClient) >= maxClients {
		client = netip.Prefix{}
	}
	g := t.byClient[client]
	if right {
		return g == nil || g.allowance.TokensAt(now) >= 1
	}
	if g == nil {
		g = &guesses{allowance: rate.NewLimiter(rate.Every(guessInterval), freeGuesses)}
		t.byClient[client] = g
	}
	return g.admit(token, now)
}

// clientOf is the peer's IPv4 address, or its IPv6 network, since one host can use all of a /64.
// Forwarding headers are not trusted.
func clientOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	client, _ := address.Prefix(min(address.BitLen(), 64))
	return client
}

// checkToken tells whether token is the admin token. It fails for a client that has sent too many wrong ones.
func (s *server) checkToken(w http.ResponseWriter, r *http.Request, token string) (bool, error) {
	// An empty token, as from a variable that is not set, is no guess.
	if token = strings.TrimSpace(token); token == "" {
		return false, nil
	}
	right := constantTimeEqual(token, s.Token)
	if s.throttle.admit(clientOf(r), token, right, time.Now()) {
		return right, nil
	}
	w.Header().Set("Retry-After", strconv.Itoa(int(guessInterval.Seconds())))
	return false, statusErrorf(http.StatusTooManyRequests, "too many wrong tokens came from this address; try again in %s", guessInterval)
}
