package synth

// The types in this file are a line of a Claude Code transcript.

type transcriptLine struct {
	ParentUUID      *string           `json:"parentUuid"`
	IsSidechain     bool              `json:"isSidechain"`
	UserType        string            `json:"userType"`
	WorkDir         string            `json:"cwd"`
	SessionID       string            `json:"sessionId"`
	Version         string            `json:"version"`
	GitBranch       string            `json:"gitBranch"`
	Type            string            `json:"type"`
	Message         transcriptMessage `json:"message"`
	IsMeta          bool              `json:"isMeta,omitempty"`
	SourceToolUseID string            `json:"sourceToolUseID,omitempty"`
	UUID            string            `json:"uuid"`
	Timestamp       string            `json:"timestamp"`
	// ToolUseResult repeats a result, as the client does.
	ToolUseResult toolOutput `json:"toolUseResult,omitzero"`
}

type transcriptMessage struct {
	ID         string         `json:"id,omitempty"`
	Role       string         `json:"role"`
	Model      string         `json:"model,omitempty"`
	Content    []contentBlock `json:"content"`
	StopReason string         `json:"stop_reason,omitempty"`
	Usage      tokenUsage     `json:"usage,omitzero"`
}

type contentBlock struct {
	Type      string    `json:"type"`
	Text      string    `json:"text,omitempty"`
	ID        string    `json:"id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Input     toolInput `json:"input,omitzero"`
	ToolUseID string    `json:"tool_use_id,omitempty"`
	Content   string    `json:"content,omitempty"`
	IsError   bool      `json:"is_error,omitempty"`
}

type toolInput struct {
	Skill       string `json:"skill,omitempty"`
	Command     string `json:"command,omitempty"`
	Description string `json:"description,omitempty"`
}

type toolOutput struct {
	Stdout string `json:"stdout"`
}

type tokenUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}
