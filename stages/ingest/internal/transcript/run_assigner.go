package transcript

import (
	"cmp"
	"math"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// taskKey names a prompt for a subagent within its session.
type taskKey struct {
	session string
	task    uint64
}

// runAssigner assigns marks to runs, in the order of time.
type runAssigner struct {
	*Timeline
	runs    *Runs
	lastAsk map[thread]ID
	// delegated holds the run, or nil, of each call that gave a task which no subagent has taken yet.
	delegated map[taskKey][]*run
	// skills holds the run of each call of a skill, and lastSkill the latest such call in each session's own thread.
	skills    map[callKey]*run
	lastSkill map[string]callKey
	// follows is the intent of each thread's last reply or call.
	follows map[thread]string
	// started holds the names of the skills that each session has started since the person's last request.
	started map[string]map[string]bool
}

func (p *runAssigner) place(m mark) {
	in := m.thread()
	switch {
	case p.isTypedFork(m):
		fork, session := newRun(m), thread{session: in.session}
		p.runs.changes[in] = []change{{moment{at: math.MinInt64}, fork}}
		p.runs.changes[session] = append(p.runs.changes[session], change{m.moment, fork})
	case in.agent != "" && len(p.runs.changes[in]) == 0:
		// Early versions leave a subagent's prompt out, so it may speak before its first mark.
		p.runs.changes[in] = []change{{moment{at: math.MinInt64}, p.runOfSubagent(m)}}
	case m.kind == lake.TranscriptPrompt && in.agent != "":
		p.runs.change(m, p.takeTask(m))
	case m.kind == lake.TranscriptPrompt && staysInRun(m.intent, p.follows[in]):
		p.runs.answers[m.ID] = true
	case m.kind == lake.TranscriptPrompt:
		p.runs.change(m, nil)
		delete(p.started, in.session)
	case m.kind == lake.TranscriptCommand && in.agent == "":
		delete(p.started, in.session)
	}
	p.follows[in] = followsAfter(m.kind, m.intent, p.follows[in])
	call := callKey{in, m.toolUseID}
	switch {
	case m.kind == lake.TranscriptPrompt:
		p.lastAsk[in] = m.ID
	case m.kind == lake.TranscriptCommand && p.expanded[m.ID]:
		p.lastAsk[in], p.follows[in] = m.ID, ""
		p.start(m)
	case m.kind == lake.TranscriptSkill:
		p.skills[call] = p.start(m)
		if in.agent == "" {
			p.lastSkill[in.session] = call
		}
	case m.kind == lake.TranscriptCall:
		if p.runs.calls[call] = p.runs.open(in); m.task != 0 {
			task := taskKey{in.session, m.task}
			p.delegated[task] = append(p.delegated[task], p.runs.calls[call])
		}
	case m.kind == lake.TranscriptError && p.skills[call] != nil:
		// The call that loads a skill is a step only when it fails.
		p.runs.calls[call] = p.skills[call]
	}
}

// isTypedFork tells whether a mark opens a subagent with the text of a skill that nothing else has started, as in the view transcript_forks.
func (p *runAssigner) isTypedFork(m mark) bool {
	skill := p.attributed[m.thread()]
	isText := m.kind == lake.TranscriptBody || m.kind == lake.TranscriptMeta
	return isText && skill != "" && len(p.runs.changes[m.thread()]) == 0 && !p.started[m.SessionID][skill]
}

// takeTask returns the run of the latest call that gave a subagent's prompt. Each call starts one subagent.
func (p *runAssigner) takeTask(prompt mark) *run {
	task := taskKey{prompt.SessionID, prompt.task}
	waiting := p.delegated[task]
	if len(waiting) == 0 {
		return nil
	}
	p.delegated[task] = waiting[:len(waiting)-1]
	return waiting[len(waiting)-1]
}

func (p *runAssigner) start(m mark) *run {
	r := newRun(m)
	if p.started[m.SessionID] == nil {
		p.started[m.SessionID] = map[string]bool{}
	}
	p.started[m.SessionID][m.name] = true
	p.runs.change(m, r)
	if ask, asked := p.lastAsk[m.thread()]; asked {
		p.runs.asks[ask] = append(p.runs.asks[ask], r)
	}
	return r
}

// runOfSubagent takes the first mark of a subagent, and returns the run that is shown to have started it, if any.
func (p *runAssigner) runOfSubagent(first mark) *run {
	byTask := p.takeTask(first)
	if call, named := p.startedBy[first.thread()]; named {
		return cmp.Or(p.runs.calls[call], p.skills[call])
	}
	// A forked skill's text goes to a subagent in place of the session, while its call waits.
	skill := p.lastSkill[first.SessionID]
	answeredAt, answered := p.answeredAt[skill]
	if r := p.skills[skill]; first.kind == lake.TranscriptBody && !p.loaded[skill] && (!answered || answeredAt >= first.at) &&
		r == p.runs.open(skill.thread) {
		return r
	}
	return byTask
}
