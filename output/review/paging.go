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

func paginate[T any](r *http.Request, all []T) (paged[T], error) { return paginateBy(r, "offset", all) }

// paginateBy takes the offset from the named parameter, so that one address can page two lists.
func paginateBy[T any](r *http.Request, name string, all []T) (paged[T], error) {
	offset, err := intParameter(r, name, 0)
	if offset >= len(all) {
		offset = max(len(all)-1, 0) / pageSize * pageSize
	}
	return pageOf(r, name, section(all, offset, pageSize), offset, len(all), pageSize), err
}

// pageOf takes the rows from offset on of a list that has total rows, and size to a page.
func pageOf[T any](r *http.Request, name string, rows []T, offset, total, size int) paged[T] {
	link := func(offset int) string {
		query := r.URL.Query()
		query.Set(name, strconv.Itoa(offset))
		return "?" + query.Encode()
	}
	p := paged[T]{Rows: rows, First: offset + 1, Last: offset + len(rows), Total: total}
	if p.Last < total {
		p.Next = link(p.Last)
	}
	if offset > 0 {
		p.Previous = link(max(offset-size, 0))
	}
	return p
}
