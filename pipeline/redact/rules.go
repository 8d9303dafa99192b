package redact

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// rule has the fields of a gitleaks rule. Its expression is compiled when one of its keywords is first seen,
// since compiling all of them would slow every command's start.
type rule struct {
	ID, Regex, Path string
	// SecretGroup is the group that holds the private text. Without it, that is the first group that matched.
	SecretGroup int
	Keywords    []string
	Entropy     float64
	Allowlists  []struct {
		RegexTarget        string
		Regexes, StopWords []string
	}

	kind Kind
}

// ownRules find what error messages hold and source code, for which gitleaks is tuned, seldom does.
var ownRules = []rule{
	{Keywords: []string{"://"}, Regex: `://([^\s/:@"']*:[^\s/"']+|[\w-]{20,})@`},
	{Keywords: []string{"bearer"}, Regex: `(?i)\bbearer\s+([\w.~+/=-]{20,}|[\w.~+/=-]{3,}\d[\w.~+/=-]{3,})`},
	{Keywords: []string{"authorization"}, Regex: `(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:basic|bearer|token)\s+([\w.~+/=-]{6,})`},
	{Keywords: []string{"sk-", "sk_", "rk_", "gh", "github_pat_", "glpat-", "xox", "hf_"},
		Regex: `(?:\b|\\[nrt]|_)((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{16,}|hf_[A-Za-z0-9]{30,})`},
	{Keywords: []string{"akia", "asia"}, Regex: `\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`},
	{Keywords: []string{"eyj"}, Regex: `\b(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)`},
	{Keywords: []string{"pass", "pwd", "secret", "key", "token"},
		Regex: `(?i)(?:passw(?:or)?d|passphrase|_pwd|secret|(?:api|access|secret|private)[_-]?key|(?:access|auth|api|refresh|session)[_-]?token)` +
			`(?:\\?["']?\s*[:=]\s*\\?["']([^"'\\\n]{4,})|=([^\s"'&;,\\]{4,})|:\s*([^\s"'&;,\\]{3,}\d[^\s"'&;,\\]*))`},
	{Keywords: []string{"token=", "sig=", "signature=", "key="}, Regex: `(?i)[?&](?:token|key|sig|(?:x-amz-|x-goog-)?signature)=([^\s"'&\\]{8,})`},
	// An exporter may have cut the key's last line off.
	{Keywords: []string{"-----begin"}, Regex: `(?s)-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----(?:.*?-----END[ A-Z0-9]*-----|[\s\w+/=\\:,-]*)`},

	{kind: Email, Keywords: []string{"@", "%40"}, Regex: `[\pL\pN][\pL\pN._%+-]*(?:'[\pL\pN._+-]+)?(?:@|%40)(?:[\pL\pN-]+\.)+\pL{2,}`},

	{kind: HomePath, Keywords: []string{"/home", "/users"},
		Regex: `(?:^|\\[nrt]|[^\w.~\\-])((?:/(?:var|usr|export|mnt/\w+|System/Volumes/Data))?\\?/(?:home|Users)\\?/[\pL\pN_](?:[\pL\pN_.@-]*[\pL\pN_])?)`},
	{kind: HomePath, Keywords: []string{"users"},
		Regex: `(?i)([a-z]:[\\/]+users[\\/]+[\pL\pN_.-]+(?: [\pL\pN_.-]+){1,2})[\\/]|([a-z]:[\\/]+users[\\/]+[\pL\pN_.-]+)`},
	{kind: HomePath, Keywords: []string{"/root/"}, Regex: `(?:^|[\s"'=(:])(/root)/`},
	// Claude Code names a project's folder after its path.
	{kind: HomePath, Keywords: []string{"projects/-"}, Regex: `projects/(-(?:home|Users)-[\pL\pN_]+)`},
}

// gitleaksEnd is what most gitleaks rules want after a secret. In prose, a comma or a bracket may follow as well.
const gitleaksEnd = `(?:[\x60'"\s;]|\\[nr]|$)`

var rules = sync.OnceValue(func() []rule {
	var file struct{ Rules []rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &file); err != nil {
		panic("the embedded gitleaks rules do not parse: " + err.Error())
	}
	all := slices.Clone(ownRules)
	for _, r := range file.Rules {
		if r.Path != "" {
			continue
		}
		// A scanner spares what looks like an example. Redaction errs the other way, but for the rule that knows no vendor.
		if r.ID != "generic-api-key" {
			r.Entropy, r.Allowlists = 0, nil
		}
		r.Regex = strings.ReplaceAll(r.Regex, gitleaksEnd, `(?:\W|$)`)
		all = append(all, r)
	}
	return all
})

var expressions sync.Map

func compiled(expression string) *regexp.Regexp {
	re, ok := expressions.Load(expression)
	if !ok {
		re = regexp.MustCompile(expression)
		expressions.Store(expression, re)
	}
	return re.(*regexp.Regexp)
}

// placeholder matches what stands for a secret, such as $TOKEN, <key> and this package's own stand-in.
var placeholder = regexp.MustCompile(`^(?:\$[A-Z_]+$|\$[{(]|\{\{|<[\w -]+>|\[secret\]|\*+$)`)

func (r *rule) find(s string) (found []Match) {
	for _, groups := range compiled(r.Regex).FindAllStringSubmatchIndex(s, -1) {
		group := r.SecretGroup
		for i := 1; group == 0 && 2*i < len(groups); i++ {
			if groups[2*i] < groups[2*i+1] {
				group = i
			}
		}
		m := Match{cmp.Or(r.kind, Secret), groups[2*group], groups[2*group+1]}
		if m.Start < m.End && !r.allows(s[groups[0]:groups[1]], s[m.Start:m.End]) {
			found = append(found, m)
		}
	}
	return found
}

func (r *rule) allows(match, secret string) bool {
	if placeholder.MatchString(secret) || r.Entropy > 0 && entropy(secret) <= r.Entropy {
		return true
	}
	lower := strings.ToLower(secret)
	for _, list := range r.Allowlists {
		target := secret
		if list.RegexTarget != "" {
			target = match
		}
		if slices.ContainsFunc(list.Regexes, func(re string) bool { return compiled(re).MatchString(target) }) ||
			slices.ContainsFunc(list.StopWords, func(word string) bool { return strings.Contains(lower, word) }) {
			return true
		}
	}
	return false
}

// entropy is Shannon's, in bits for each byte.
func entropy(s string) (bits float64) {
	var counts [256]float64
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, count := range counts {
		if share := count / float64(len(s)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
