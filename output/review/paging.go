package review

import (
	"net/http"
	"strconv"
)

const pageSize = 25

// paged is one page of a list. Previous and Next are addresses, or empty at the list's ends.
type paged[T any] struct {
	Rows               []T
	First, Last, Total int
	Previous, Next     string
}

func paginate[T any](r *http.Request, all []T) (paged[T], error) {
	offset, err := wholeNumber(r, "offset", 0)
	if offset >= len(all) {
		offset = max(len(all)-1, 0) / pageSize * pageSize
	}
	link := func(offset int) string {
		query := r.URL.Query()
		query.Set("offset", strconv.Itoa(offset))
		return "?" + query.Encode()
	}
	p := paged[T]{Rows: section(all, offset, pageSize), First: offset + 1, Total: len(all)}
	if p.Last = offset + len(p.Rows); p.Last < len(all) {
		p.Next = link(p.Last)
	}
	if offset > 0 {
		p.Previous = link(max(offset-pageSize, 0))
	}
	return p, err
}
