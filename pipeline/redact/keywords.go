package redact

// keywordIndex finds many keywords in one pass, whatever their case. It is an Aho-Corasick automaton.
type keywordIndex struct {
	// column numbers the bytes that keywords hold, from 1.
	column [256]uint8
	// next has a row for each state: the state that follows each column's byte.
	next [][columns]uint16
	// ends lists, for each state, the keywords that end there.
	ends [][]keyword
}

// columns is more than the number of different bytes in all keywords.
const columns = 64

// keyword is a lower-case text at which a finder is tried.
type keyword struct {
	text   string
	finder int
}

func newKeywordIndex(keywords []keyword) *keywordIndex {
	x := &keywordIndex{next: make([][columns]uint16, 1, 8*len(keywords)), ends: make([][]keyword, 1)}
	used := uint8(0)
	for _, k := range keywords {
		state := uint16(0)
		for _, c := range []byte(k.text) {
			if x.column[c] == 0 {
				used++
				x.column[c] = used
			}
			if x.next[state][x.column[c]] == 0 {
				x.next[state][x.column[c]] = uint16(len(x.next))
				x.next, x.ends = append(x.next, [columns]uint16{}), append(x.ends, nil)
			}
			state = x.next[state][x.column[c]]
		}
		x.ends[state] = append(x.ends[state], k)
	}
	copy(x.column['A':'Z'+1], x.column['a':'z'+1])
	x.addFailureLinks()
	return x
}

// addFailureLinks adds the failure links: a state without a transition for a byte takes that of its longest suffix.
func (x *keywordIndex) addFailureLinks() {
	suffix := make([]uint16, len(x.next))
	for queue := []uint16{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		for column, child := range x.next[state] {
			fallback := x.next[suffix[state]][column]
			if child == 0 {
				x.next[state][column] = fallback
				continue
			}
			if state != 0 {
				suffix[child] = fallback
				x.ends[child] = append(x.ends[child], x.ends[fallback]...)
			}
			queue = append(queue, child)
		}
	}
}

// each calls found with the finder and the start of every keyword in s, in the order of their ends.
func (x *keywordIndex) each(s string, found func(finder, at int)) {
	state := uint16(0)
	for i := range len(s) {
		state = x.next[state][x.column[s[i]]%columns]
		for _, k := range x.ends[state] {
			found(k.finder, i+1-len(k.text))
		}
	}
}
