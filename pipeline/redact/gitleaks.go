package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// gitleaksRule is a rule as gitleaks' default configuration has it.
type gitleaksRule struct {
	ID, Regex, Path string
	SecretGroup     int
	Keywords        []string
	Entropy         float64
	Allowlists      []struct {
		RegexTarget        string
		Regexes, StopWords []string
	}
}

// replacedRules search far ahead from each keyword, which takes quadratic time. Our own rules find what they do.
var replacedRules = []string{"curl-auth-header", "curl-auth-user", "private-key"}

// genericRule knows no vendor, and so needs its exceptions.
// The other rules' exceptions are dropped: they spare what looks like an example, which redaction should hide anyway.
const genericRule = "generic-api-key"

// nameLength is how much of a variable's name a gitleaks rule reads before the vendor's name.
const nameLength = 50

var forProse = strings.NewReplacer(
	// Without the start of the variable's name, a rule starts with its vendor's.
	`[\w.-]{0,50}?`, "",
	// In prose, a comma or a bracket may follow a secret as well.
	`(?:[\x60'"\s;]|\\[nr]|$)`, `(?:\W|$)`,
)

// readGitleaks returns the rules that apply to any file.
func readGitleaks() []gitleaksRule {
	var file struct{ Rules []gitleaksRule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &file); err != nil {
		panic("the embedded gitleaks rules do not parse: " + err.Error())
	}
	return slices.DeleteFunc(file.Rules, func(g gitleaksRule) bool { return g.Path != "" })
}

func gitleaksRules() (all []rule) {
	for _, g := range readGitleaks() {
		r := rule{expression: forProse.Replace(g.Regex), group: g.SecretGroup, textsWith: g.Keywords}
		if g.ID == genericRule {
			r.allows = g.exceptions()
		}
		if !slices.Contains(replacedRules, g.ID) {
			all = append(all, r)
		}
	}
	return all
}

func (g gitleaksRule) exceptions() func(text string, matchStart int, secret string) bool {
	var ofSecret, ofMatch []func() *regexp.Regexp
	var stopWords []string
	for _, list := range g.Allowlists {
		stopWords = append(stopWords, list.StopWords...)
		for _, expression := range list.Regexes {
			if list.RegexTarget == "" {
				ofSecret = append(ofSecret, lazyRegexp(expression))
			} else {
				ofMatch = append(ofMatch, lazyRegexp(expression))
			}
		}
	}
	anyMatches := func(expressions []func() *regexp.Regexp, s string) bool {
		return slices.ContainsFunc(expressions, func(re func() *regexp.Regexp) bool { return re().MatchString(s) })
	}
	return func(text string, matchStart int, secret string) bool {
		lower, from := strings.ToLower(secret), max(matchStart-nameLength, 0)
		return entropy(secret) <= g.Entropy || anyMatches(ofSecret, secret) ||
			slices.ContainsFunc(stopWords, func(word string) bool { return strings.Contains(lower, word) }) ||
			anyMatches(ofMatch, text[from+nameBytes.start(text[from:], matchStart-from):])
	}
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
