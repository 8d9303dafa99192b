package table

import "sync/atomic"

const (
	// idleBatches without rows for a day mean that the log has moved on from it.
	idleBatches = 2
	// A group of fewer than smallGroup rows costs less to keep open than it would cost readers.
	smallGroup = 1000
)

// worker fills a row group of its own in each file.
type worker struct {
	pageEncoder pageEncoder
	groups      map[*file]*group
	// held counts the bytes of input behind the groups. At limit, all are committed.
	held, limit int
	committed   *atomic.Int64
}

func (w *worker) take(p batch) error {
	for _, g := range w.groups {
		g.idle++
	}
	for to, rows := range p.rows {
		g := w.groups[p.to[to]]
		if g == nil {
			g = to.layout.newGroup()
			w.groups[p.to[to]] = g
			w.held += groupSize
		}
		g.idle = 0
		if err := g.add(rows, &w.pageEncoder); err != nil {
			return err
		}
	}
	if w.held += p.size; w.held < w.limit {
		return w.commit(func(g *group) bool { return g.idle >= idleBatches && g.rows >= smallGroup })
	}
	w.held = 0
	return w.commitAll()
}

func (w *worker) commitAll() error {
	return w.commit(func(*group) bool { return true })
}

func (w *worker) commit(due func(*group) bool) error {
	for f, g := range w.groups {
		if due(g) {
			delete(w.groups, f)
			w.committed.Add(1)
			if err := f.commit(g, &w.pageEncoder); err != nil {
				return err
			}
		}
	}
	return nil
}
