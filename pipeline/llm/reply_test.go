package llm_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/llm"
)

func TestObjectIsFoundInAnyWrapping(t *testing.T) {
	const object = `{"edits": [{"new": "a fence ` + "```" + ` a brace } and </think>"}]}`
	for _, frame := range []string{
		"%", "\uFEFF%\r\n", "```json\n%\n```", "Use {name}, as in {\"a\": 1}:\n```\n%\n```\nOr {\"b\": 2}.",
		`<think>maybe {"edits": []}</think>%`, `maybe {"edits": []} or {</think> %`, `<think>maybe {"edits": []}, no: %`,
	} {
		if got := (llm.Reply{Content: strings.Replace(frame, "%", object, 1)}).Object("edits"); string(got) != object {
			t.Errorf("%q gave %s", frame, got)
		}
	}
	for _, content := range []string{"", "no", `{"edits": [{"old": "", "new": "x"}`, `<think>{"edits": []}</think> I pass.`, strings.Repeat(`{"a":`, 2000)} {
		if got := (llm.Reply{Content: content}).Object("edits"); got != nil {
			t.Errorf("%.40q gave %s", content, got)
		}
	}
}

func FuzzObject(f *testing.F) {
	f.Add(`<think>{</think>{"edits": [1]} {`)
	f.Fuzz(func(t *testing.T, content string) {
		if got := (llm.Reply{Content: content}).Object("edits"); got != nil && (!json.Valid(got) || !strings.Contains(content, string(got))) {
			t.Fatalf("%q gave %s", content, got)
		}
	})
}
