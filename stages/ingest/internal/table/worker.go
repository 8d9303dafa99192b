package table

import "sync/atomic"

// idleParcels without rows for a day mean that the log has moved on from it.
const idleParcels = 2

// worker fills a row group of its own in each file.
type worker struct {
	pager  pager
	groups map[*file]*group
	// held is what the groups stand for. At limit, all are committed.
	held, limit int
	committed   *atomic.Int64
}

func (w *worker) take(p parcel) error {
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
		if err := g.add(rows, &w.pager); err != nil {
			return err
		}
	}
	if w.held += p.size; w.held < w.limit {
		return w.commit(idleParcels)
	}
	w.held = 0
	return w.commit(0)
}

// commit ends the groups that have been idle for so many parcels.
func (w *worker) commit(idle int) error {
	for f, g := range w.groups {
		if g.idle >= idle {
			delete(w.groups, f)
			w.committed.Add(1)
			if err := f.commit(g, &w.pager); err != nil {
				return err
			}
		}
	}
	return nil
}
