package jsonview

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestRepair(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "cut \ud83e"}`:          "{\"a\": \"cut \uFFFD\"}",
		`["\udd2a\ud83e\udd2a\ud83e"]`: "[\"\uFFFD\\ud83e\\udd2a\uFFFD\"]",
		`["\\ud83e", NaN]`:             `["\\ud83e", "NaN"]`,
		"{\"k\xff\": \"caf\xe9\"}":     "{\"k\uFFFD\": \"caf\uFFFD\"}",
		"[\"a\tb\x1b\"]":               `["a\u0009b\u001b"]`,
		`[Infinity,-Infinity,"NaN\""]`: `["Infinity","-Infinity","NaN\""]`,
	} {
		got, end, err := new(Parser).Parse(text)
		if err != nil || got.Raw() != want || end != len(text) {
			t.Errorf("%q: got %q, %d, %v; want %q", text, got.Raw(), end, err, want)
		}
	}
}

func TestEveryPrefixIsCut(t *testing.T) {
	const text = `{"a": [1.5e-3, -2, true, false, null, NaN, -Infinity], "é\n": "\ud83e\udd2a é", "b": {}}`
	for n := range len(text) {
		if _, _, err := new(Parser).Parse(text[:n]); !errors.Is(err, ErrCut) {
			t.Errorf("%q: %v", text[:n], err)
		}
	}
}

func TestDepth(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if _, _, err := new(Parser).Parse(nested(MaxDepth)); err != nil {
		t.Error(err)
	}
	if _, _, err := new(Parser).Parse(nested(MaxDepth + 1)); !errors.Is(err, ErrTooDeep) {
		t.Error(err)
	}
}

func TestParseCut(t *testing.T) {
	for _, c := range []struct{ text, a, b, cutKey, cutText string }{
		{`{"a": "x", "b": "y"}`, "x", "y", "", ""},
		{`{"a": "x", "b": "half \"quoted\u00`, "x", "", "b", `half "quoted`},
		{`{"a": "x", "b": {"a": "inner`, "x", "", "", ""},
		{`{"a": "x", "b`, "x", "", "", ""},
		{`{"a": "x", "b": `, "x", "", "", ""},
		{`not JSON`, "", "", "", ""},
	} {
		v, key, text := new(Parser).ParseCut(c.text)
		got := []string{v.Get("a").Text(), v.Get("b").Text(), key, text}
		if diff := cmp.Diff([]string{c.a, c.b, c.cutKey, c.cutText}, got); diff != "" {
			t.Errorf("%s:\n%s", c.text, diff)
		}
	}
}

func TestRecordTooLargeToIndex(t *testing.T) {
	var p Parser
	v, _, err := p.Parse(`{"a": 1, "many": [` + strings.Repeat("0, ", 3*maxNodes) + `7], "a": {"b": "last"}}`)
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for range v.Get("many").All() {
		count++
	}
	if got := v.Get("a").Get("b").Text(); got != "last" || count != 3*maxNodes+1 || len(p.nodes) > maxNodes {
		t.Errorf("got %q and %d elements, with %d nodes", got, count, len(p.nodes))
	}
}

func TestCompact(t *testing.T) {
	for text, want := range map[string]string{
		`{"a b":"c \" d"}`:    `{"a b":"c \" d"}`,
		`["a\\", 1]`:          `["a\\",1]`,
		"{\"a\":[1,\n\t2\r]}": `{"a":[1,2]}`,
	} {
		if v, _, _ := new(Parser).Parse(text); v.Compact() != want {
			t.Errorf("%s: got %s, want %s", text, v.Compact(), want)
		}
	}
}

// tree is what encoding/json would make of a value.
func tree(v Value) any {
	switch v.Kind() {
	case Object:
		members := map[string]any{}
		for key := range v.All() {
			members[key] = tree(v.Get(key))
		}
		return members
	case Array:
		elements := []any{}
		for _, element := range v.All() {
			elements = append(elements, tree(element))
		}
		return elements
	case String:
		return v.Text()
	case Number:
		return json.Number(v.Raw())
	case Bool:
		return v.Truthy()
	default:
		return nil
	}
}

// FuzzParse holds the parser to encoding/json: it accepts all that does, and what it returns means the same to both.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -0.5e+3, null, true], "a\u0062": "\ud83e\udd2a\n", "a": {}}`, "[NaN, \"\xff\\ud83e\t\"]", `"D:\work"`, ` [01]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p Parser
		p.ParseCut(text)
		v, end, err := p.Parse(text)
		if json.Valid([]byte(text)) && !errors.Is(err, ErrTooDeep) && (err != nil || skipSpace(text, end) < len(text)) {
			t.Fatalf("valid JSON, but: %v at %d", err, end)
		}
		if err != nil {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(v.Raw()))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil || !json.Valid([]byte(v.Raw())) || !utf8.ValidString(v.Raw()) {
			t.Fatalf("%q is not strict JSON: %v", v.Raw(), err)
		}
		if len(text) < 200 {
			if diff := cmp.Diff(want, tree(v)) + cmp.Diff(want, tree(Value{raw: v.raw})); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
