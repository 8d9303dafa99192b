package frame

// part is what the values splitter is in the middle of.
type part int

const (
	// object is a record, which ends at its closing brace.
	object part = iota
	// element is something else in a list of records, which ends at the next comma.
	element
	// stray is text outside any list. It takes in the indented lines after it: they are the rest of a torn record.
	stray
	// memberKey and document are parts of the object around an archive's entries.
	memberKey
	document
)

// values cuts by brackets, for pretty-printed records and for arrays.
// After a torn record it finds the next one by its indentation.
type values struct {
	// unwrap makes the members of "entries" the records.
	unwrap bool

	// Between records.
	inList, inDocument bool
	keyed, wantKey     bool
	// indent is that of the current line, and grows until midLine holds.
	indent  int
	midLine bool
	record
}

// record is the state within one record.
type record struct {
	part              part
	depth             int
	begun             bool
	inString, escaped bool
	startIndent       int
	// wrapped means that the record has reached a second line, and flat that this line is not indented.
	wrapped, flat bool
	// lastString holds the start of the last string of an outermost object, and isEntry that one was "entry_id".
	lastString []byte
	isEntry    bool
}

func (v *values) wrapping() bool { return v.part >= memberKey }

func (v *values) gap(text []byte) int {
	for i, c := range text {
		if v.blank(c) {
			continue
		}
		v.midLine = true
		switch {
		case c == ',':
			v.wantKey = v.keyed
		case c == '[' && !v.inList && opensArray(text[i:]):
			v.inList = true
		case c == ']' && !v.inDocument:
			v.inList = false
		default:
			v.begin(c)
			return i
		}
	}
	return len(text)
}

// blank keeps track of lines and their indentation, and tells whether c is filler.
func (v *values) blank(c byte) bool {
	switch {
	case c == '\n':
		v.indent, v.midLine = 0, false
	case (c == ' ' || c == '\t') && !v.midLine:
		v.indent++
	}
	return isFiller[c]
}

func (v *values) begin(c byte) {
	v.record = record{startIndent: v.indent, lastString: v.lastString[:0]}
	switch {
	case v.inDocument && (c == '}' || c == ']'):
		v.part, v.depth = document, 2
		v.inList, v.keyed = false, false
	case v.wantKey && c == '"':
		v.part = memberKey
	case c == '{':
		v.part = object
	case v.inList:
		v.part = element
	default:
		v.part = stray
	}
	v.wantKey = false
}

func (v *values) end(text []byte) int {
	for i, c := range text {
		if v.inString && c != '\n' {
			v.stringByte(c)
			continue
		}
		v.inString, v.escaped = false, false
		if v.blank(c) {
			continue
		}
		if !v.midLine {
			if v.midLine = true; v.lineStartsNext(c) {
				return i
			}
		}
		if v.part == stray {
			continue
		}
		if v.part == element && v.depth == 0 && v.begun && (c == ',' || c == ']' || c == '}') {
			return i
		}
		v.begun = true
		if v.closes(c) {
			return i + 1
		}
	}
	return -1
}

func (v *values) stringByte(c byte) {
	switch {
	case v.escaped:
		v.escaped = false
	case c == '\\':
		v.escaped = true
	case c == '"':
		v.inString = false
		v.isEntry = v.isEntry || v.depth == 1 && string(v.lastString) == "entry_id"
	case v.depth == 1 && len(v.lastString) <= len("entry_id"):
		v.lastString = append(v.lastString, c)
	}
}

// lineStartsNext tells whether a line whose first character is c belongs to the next record.
func (v *values) lineStartsNext(c byte) bool {
	if v.part == stray {
		return v.indent == 0 && c != '}' && c != ']'
	}
	outdented := v.indent <= v.startIndent
	if !v.wrapped {
		v.wrapped, v.flat = true, outdented && c == '"'
	}
	return c == '{' && outdented && !v.flat && !v.wrapping()
}

// closes takes a byte outside strings, and tells whether it is the record's last.
func (v *values) closes(c byte) bool {
	switch c {
	case '"':
		v.inString, v.lastString = true, v.lastString[:0]
	case ':':
		return v.part == memberKey
	case '{', '[':
		if v.unwrap && !v.inList && v.part == object && v.depth == 1 && !v.isEntry && string(v.lastString) == "entries" {
			v.part, v.inDocument, v.inList = document, true, true
			v.keyed, v.wantKey = c == '{', c == '{'
			return true
		}
		v.depth++
	case '}', ']':
		if v.depth--; v.depth <= 0 {
			v.inDocument = v.inDocument && v.part != document
			return true
		}
	}
	return false
}
