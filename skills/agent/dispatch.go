package agent

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/skillmend/skillmend/skills"
)

const (
	// maxWaiting is how many tasks may wait before reading pauses.
	maxWaiting = 10000
	// gatherTime is how long events from a stream are gathered, so that those that arrive together go by priority.
	gatherTime = 50 * time.Millisecond
)

// Handling is what one agent made of one event. A line that is no event, or that wakes no agent, has one without a Result.
type Handling struct {
	Line     int             `json:"line"`
	Type     string          `json:"type"`
	Priority skills.Priority `json:"priority,omitempty"`
	*Result
	// Err is why the line is no event or, with a Result, what Send would return.
	Err error `json:"-"`
}

// Dispatcher hands events to agents.
type Dispatcher struct {
	Runtime *Runtime
	Agents  []*skills.Agent
	// ContextID is that of events that name none.
	ContextID string
	// Stream tells that the input may pause. Otherwise it is read ahead, so that priorities hold across a whole file.
	Stream bool
	// Report is called for one handling at a time.
	Report func(Handling)
}

type task struct {
	event
	taskQueue *taskQueue
}

// taskQueue holds one agent's tasks: a count of those that run, and those that wait, by the rank of their priority.
type taskQueue struct {
	agent   *skills.Agent
	running int
	waiting [4][]task
}

type finished struct {
	taskQueue *taskQueue
	Handling
}

// Run reads JSON lines until input ends and every task is done. When ctx ends, it starts no more tasks
// and waits for those that run to log themselves.
func (d *Dispatcher) Run(ctx context.Context, input io.Reader) error {
	taskQueues := d.taskQueues()
	events, readErr := readInBackground(ctx, input)
	done, interrupted := make(chan finished), ctx.Done()
	var gathered <-chan time.Time
	running, waiting := 0, 0
	for events != nil || running+waiting > 0 {
		incoming := events
		if waiting >= maxWaiting {
			incoming = nil
		}
		if waiting > 0 && (incoming == nil || d.Stream && gathered == nil) {
			started := d.start(ctx, taskQueues, done)
			if running, waiting = running+started, waiting-started; started > 0 {
				continue
			}
		}
		select {
		case e, open := <-incoming:
			if !open {
				events = nil
				continue
			}
			if waiting += d.enqueue(e, taskQueues); d.Stream && gathered == nil {
				gathered = time.After(gatherTime)
			}
		case <-gathered:
			gathered = nil
		case f := <-done:
			f.taskQueue.running--
			running--
			d.Report(f.Handling)
		case <-interrupted:
			events, interrupted, waiting = nil, nil, 0
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return *readErr
}

// taskQueues returns a queue for each agent. It leaves out disabled agents, and those whose id an earlier one has.
func (d *Dispatcher) taskQueues() []*taskQueue {
	var taskQueues []*taskQueue
	seen := map[string]bool{}
	for _, a := range d.Agents {
		if a.Enabled && !seen[a.ID] {
			taskQueues = append(taskQueues, &taskQueue{agent: a})
		}
		seen[a.ID] = true
	}
	return taskQueues
}

// readInBackground sets the error before it closes the channel.
func readInBackground(ctx context.Context, input io.Reader) (<-chan event, *error) {
	events, readErr := make(chan event), new(error)
	go func() {
		defer close(events)
		for e, err := range readEvents(input) {
			if *readErr = err; err != nil {
				return
			}
			select {
			case events <- e:
			case <-ctx.Done():
				return
			}
		}
	}()
	return events, readErr
}

func (d *Dispatcher) enqueue(e event, taskQueues []*taskQueue) (tasks int) {
	for _, taskQueue := range taskQueues {
		if priority, ok := e.triggers(taskQueue.agent); ok && e.err == nil {
			t := task{e, taskQueue}
			t.priority = priority
			taskQueue.waiting[priority.Rank()] = append(taskQueue.waiting[priority.Rank()], t)
			tasks++
		}
	}
	if tasks == 0 {
		d.Report(Handling{Line: e.line, Type: e.kind, Err: e.err})
	}
	return tasks
}

// start starts waiting tasks up to each agent's limit, most urgent and then oldest first.
func (d *Dispatcher) start(ctx context.Context, taskQueues []*taskQueue, done chan<- finished) (started int) {
	for rank := range len(taskQueue{}.waiting) {
		for _, taskQueue := range taskQueues {
			for queue := &taskQueue.waiting[rank]; len(*queue) > 0 && taskQueue.running < taskQueue.agent.MaxParallelTasks && ctx.Err() == nil; started++ {
				t := (*queue)[0]
				*queue = (*queue)[1:]
				taskQueue.running++
				go func() {
					result, err := d.handle(ctx, t)
					done <- finished{taskQueue, Handling{t.line, t.kind, t.priority, &result, err}}
				}()
			}
		}
	}
	return started
}

// handle gives an event a conversation of its own. With auto_retry, a failure gets one more, in the same trace.
func (d *Dispatcher) handle(ctx context.Context, t task) (Result, error) {
	a := t.taskQueue.agent
	s := d.Runtime.NewSession(a, cmp.Or(t.contextID, d.ContextID))
	available, err := s.available()
	if err != nil {
		return Result{AgentID: a.ID, Outcome: Unknown}, err
	}
	// The type says what happened; the other fields may hold a trigger by chance.
	skill := cmp.Or(Route(available, t.kind).Skill, Route(available, t.text).Skill)
	start, model := time.Now(), d.Runtime.NewModel()
	try := func() []Attempt {
		s.history = history{}
		if s.load(""); skill != nil {
			s.load(skill.Name)
		}
		return s.work(ctx, model, available, t.message())
	}
	attempts := try()
	// The failure keeps its verdict, so that a skill's rate does not depend on which agent runs it.
	if a.AutoRetry && attempts[len(attempts)-1].Outcome.Failed() && ctx.Err() == nil {
		attempts = append(attempts, try()...)
	}
	return s.finish(start, t.kind, t.message(), attempts)
}
