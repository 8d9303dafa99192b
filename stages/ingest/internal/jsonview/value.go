package jsonview

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"strconv"
	"strings"
)

// Kind is a JSON type.
type Kind int

// The kinds. An absent value is Null.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// Value is a JSON value. The zero Value is an absent one, and every method works on it.
type Value struct {
	raw string
	// index is nil in a record too large to index. It is a pointer so that a Value fits in four registers.
	index *[]node
	at    int
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.raw == "" {
		return Null
	}
	switch v.raw[0] {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Raw returns the value's JSON text, which is empty only for an absent value.
func (v Value) Raw() string { return v.raw }

// Compact returns Raw without its spaces and line ends.
func (v Value) Compact() string {
	if isCompact(v.raw) {
		return strings.Clone(v.raw)
	}
	out := bytes.NewBuffer(make([]byte, 0, len(v.raw)))
	if json.Compact(out, []byte(v.raw)) != nil {
		return v.raw
	}
	return out.String()
}

// isCompact tells whether JSON text has no white space outside its strings.
func isCompact(text string) bool {
	p := Parser{text: text}
	for i := 0; i < len(text) && p.err == nil; {
		switch {
		case text[i] == '"':
			i = p.str(i)
		case text[i] <= ' ':
			return false
		default:
			i++
		}
	}
	return p.err == nil
}

// Text returns a string's content, nothing for null, and the JSON text of any other value. Ids may thus be numbers.
func (v Value) Text() string {
	switch v.Kind() {
	case Null:
		return ""
	case String:
		return unescape(v.raw[1 : len(v.raw)-1])
	case Array, Object:
		return v.Compact()
	default:
		return v.raw
	}
}

// Truthy is false for null, false, 0 and whatever is empty, as in Python.
func (v Value) Truthy() bool {
	switch v.Kind() {
	case Null:
		return false
	case Bool:
		return v.raw == "true"
	case Number:
		number, _ := strconv.ParseFloat(v.raw, 64)
		return number != 0
	case String:
		return len(v.raw) > 2
	default:
		return skipSpace(v.raw, 1) < len(v.raw)-1
	}
}

// Get returns an object's member. Of two with one key it returns the last, as Python and JavaScript do.
func (v Value) Get(key string) Value {
	if v.index == nil {
		return v.scanFor(key)
	}
	var found Value
	nodes := *v.index
	for i, end := v.at+1, v.at+nodes[v.at].size; i < end; i += nodes[i].size {
		if nodes[i].key == key {
			found = Value{nodes[i].raw, v.index, i}
		}
	}
	return found
}

func (v Value) scanFor(key string) (found Value) {
	for name, member := range v.All() {
		if name == key {
			found = member
		}
	}
	return found
}

// All yields the members of an object, or the elements of an array with empty keys.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		var nodes []node
		if v.index != nil {
			nodes = (*v.index)[v.at:]
			nodes = nodes[:nodes[0].size]
		}
		for i, more := 1, v.raw != ""; more; {
			var key string
			var child Value
			if i < len(nodes) {
				key, child = nodes[i].key, Value{nodes[i].raw, v.index, v.at + i}
				i += nodes[i].size
			} else if v.index != nil {
				return
			} else if key, child.raw, i = v.scan(i); child.raw == "" {
				return
			}
			more = yield(key, child)
		}
	}
}

// scan finds, in the text itself, the child that starts after a bracket or a comma. It returns no text after the last.
func (v Value) scan(from int) (key, raw string, next int) {
	start := skipSpace(v.raw, from)
	if start >= len(v.raw)-1 || v.Kind() < Array {
		return "", "", 0
	}
	p := Parser{text: v.raw}
	if v.Kind() == Object {
		key, start = p.key(start)
	}
	end := p.value("", start, 0)
	return key, v.raw[start:end], skipSpace(v.raw, end) + 1
}

// First returns the first of an object's members with these keys that is there and not null.
func (v Value) First(keys ...string) Value {
	for _, key := range keys {
		if found := v.Get(key); found.Kind() != Null {
			return found
		}
	}
	return Value{}
}

// FirstElement returns the first value that All yields, or an absent one.
func (v Value) FirstElement() (first Value) {
	for _, first = range v.All() {
		break
	}
	return first
}

// Float reads a finite number, which may be written as a string. It returns nil for anything else.
func (v Value) Float() *float64 {
	number, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

// Unquote returns the object or array that a string holds as JSON text, and any other value as it is.
// What it returns can be searched until the parser's next use.
func (p *Parser) Unquote(v Value) Value {
	if v.Kind() != String {
		return v
	}
	text := strings.TrimSpace(v.Text())
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return v
	}
	if inner, size, err := p.Parse(text); err == nil && size == len(text) {
		return inner
	}
	return v
}
