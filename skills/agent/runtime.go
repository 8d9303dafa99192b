package agent

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/skills"
)

// Model continues a conversation.
type Model interface {
	Chat(context.Context, llm.Request) (llm.Reply, error)
}

// Toolbox is where tools come from.
type Toolbox interface {
	// Describe returns the tool that a skill means by name. The tool's own Name is the same under all of its aliases.
	Describe(name string) (llm.Tool, bool)
	// Call returns an error only when the tool could not be reached, which is not the skill's fault.
	Call(ctx context.Context, name string, arguments json.RawMessage) (ToolResult, error)
}

// ToolResult is what a tool answered.
type ToolResult struct {
	Text    string
	IsError bool
}

// Runtime is what the conversations of all agents share.
type Runtime struct {
	// NewModel is called once for each message or event, so that each has its own budget of tokens.
	NewModel func() Model
	// ModelName is logged with each attempt.
	ModelName string
	Tools     Toolbox
	// Skills are the global ones. A context's overlay under OverlayDir is read for each message.
	Skills     *skills.Registry
	OverlayDir string
	// MaxTurns holds for the router and for skills that set none.
	MaxTurns int
	// ToolPermissions maps a tool to the permission that an agent needs to call it.
	ToolPermissions map[string]string
	Log             *SpanLog
	// Now is the clock by which a logged trace ends. Durations and limits go by real time.
	Now func() time.Time
}

// Outcome is the verdict on an attempt, in the platform's words.
type Outcome string

// The outcomes.
const (
	// Success is an answer with no failed tool call.
	Success Outcome = "success"
	// Retry is an answer after a failed call whose tool then succeeded.
	Retry Outcome = "retry"
	// Replan is an answer after a failed or refused call whose tool did not succeed later.
	Replan Outcome = "replan"
	// Abort is an attempt that ended without an answer.
	Abort Outcome = "abort"
	// Unknown is an attempt that cannot be judged: it was interrupted, or handed over before any work.
	Unknown Outcome = "unknown"
)

// Failed tells whether the outcome counts as a failure.
func (o Outcome) Failed() bool { return o == Replan || o == Abort }

// Attempt is one skill's work on one message, or the router's.
type Attempt struct {
	// SkillName is empty in router mode.
	SkillName string  `json:"skill_name"`
	Outcome   Outcome `json:"outcome"`
	Reason    string  `json:"reason"`
	Answer    string  `json:"-"`
	Calls     []Call  `json:"tool_calls"`
	// Err is set when the model, a tool's server or an interrupt ended the attempt, and not the skill.
	Err error `json:"-"`

	period
	skillVersion string
	turns        []turn
	next         directive
	// attached is what the server put on the last reply.
	attached string
}

// Call is one call of a tool that the model asked for.
type Call struct {
	Tool      string `json:"tool"`
	Arguments string `json:"-"`
	// Output is the result or the error.
	Output string `json:"-"`
	Failed bool   `json:"failed"`
	// Refused means that the call was not executed, since the skill or the agent may not make it.
	Refused bool `json:"refused"`

	period
	turn int
}

type period struct{ start, end time.Time }

// turn is one request to the model and the calls that it led to.
type turn struct {
	period
	// said is the model's text, without a directive.
	said string
}

// RunSkill gives one message to one skill, with no agent around it, and logs nothing.
func RunSkill(ctx context.Context, model Model, tools Toolbox, s *skills.Skill, message string, maxTurns int) Attempt {
	return Continue(ctx, model, tools, s, []llm.Message{{Role: llm.User, Content: message}}, nil, maxTurns)
}

// view returns a context's skills. A context whose id cannot be a path has no overlay.
func (rt *Runtime) view(contextID string) (*skills.Registry, error) {
	view, err := rt.Skills.ForContext(rt.OverlayDir, contextID)
	if errors.Is(err, skills.ErrUnsafePath) {
		return rt.Skills, nil
	}
	return view, err
}
