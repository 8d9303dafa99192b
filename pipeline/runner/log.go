package runner

import (
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/skillmend/skillmend/pipeline/redact"
)

// Log tells a person what is going on: with bars on a terminal, with plain lines elsewhere. It is safe for concurrent use.
type Log struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
}

// NewLog writes to out. terminal tells whether that is a terminal.
func NewLog(out io.Writer, terminal bool) *Log {
	return &Log{out: out, terminal: terminal}
}

// Infof writes one line. Its arguments may be untrusted, and are redacted.
func (l *Log) Infof(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bar != nil {
		_ = l.bar.Clear()
	}
	fmt.Fprintln(l.out, redact.Line(fmt.Sprintf(format, args...), math.MaxInt))
}

// Warnf writes one line about something that the user should look at, though the run goes on.
func (l *Log) Warnf(format string, args ...any) {
	l.Infof("warning: "+format, args...)
}

// Progress is one piece of long work.
type Progress struct {
	log         *Log
	label       string
	total, done int64
	shownAt     time.Time
}

// Work that is over within these times shows nothing.
const (
	barDelay     = 300 * time.Millisecond
	lineInterval = 5 * time.Second
)

// Progress starts work of total units, such as bytes or skills.
func (l *Log) Progress(label string, total int64) *Progress {
	return &Progress{log: l, label: redact.Line(label, math.MaxInt), total: max(total, 1), shownAt: time.Now()}
}

// Add counts units as done.
func (p *Progress) Add(units int64) {
	l := p.log
	l.mu.Lock()
	defer l.mu.Unlock()
	p.done = min(p.done+units, p.total)
	switch waited := time.Since(p.shownAt); {
	case l.terminal && waited >= barDelay:
		if l.bar == nil {
			l.bar = progressbar.NewOptions64(p.total, progressbar.OptionSetWriter(l.out), progressbar.OptionSetDescription(p.label),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = l.bar.Set64(p.done)
	case !l.terminal && waited >= lineInterval:
		p.shownAt = time.Now()
		fmt.Fprintf(l.out, "%s: %d%%\n", p.label, 100*p.done/p.total)
	}
}

// Done takes the bar away.
func (p *Progress) Done() {
	l := p.log
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bar != nil {
		_ = l.bar.Finish()
		l.bar = nil
	}
}
