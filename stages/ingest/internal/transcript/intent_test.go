package transcript

import (
	"testing"

	"github.com/skillmend/skillmend/internal/schema"
)

func TestPersonsIntent(t *testing.T) {
	for want, texts := range map[string][]string{
		schema.IntentCorrection: {
			"You didn’t weigh it", "why did you delete the label?", "I just told you to use the van", "That's not what I asked for", "No, wrong courier",
			"it still fails", "the tests are failing now", "the labels weren't printed", "Sorry, but you skipped the scale", "what about the weight??",
		},
		schema.IntentObjection: {"No, use the van", "don't print it yet", "shouldn't the label come last?", "stop printing labels"},
		schema.IntentContinue:  {"continue", "Please continue.", "ok, keep going", "sorry, go on", "it hung, try again"},
		schema.IntentPause:     {"wait", "hold on, let's discuss this first", "oops, wrong window", "my bad, I meant the other order"},
		schema.IntentAnswer:    {"yes please", "2", "B) the van", "no thanks", "Thanks!"},
		schema.IntentQuestion:  {"is it live?", "what does v1.2 do? I am curious"},
		schema.IntentAddition:  {"Also add a changelog entry", "oh, and I want to rename the flag", "I'd like to support YAML too"},
		schema.IntentRequest: {
			"I want to use pnpm, not npm", "and run the tests first",
			"Weigh the parcel first", "can you use the van instead?", "a label for each box", "notify the customer", "find what is wrong with the scale",
			`reply to "you forgot my parcel"`, "summarise this:\n```\nthat is wrong\n```",
		},
	} {
		for _, text := range texts {
			if got := classifyPersonMessage(text); got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestReplysIntent(t *testing.T) {
	for _, c := range []struct {
		text string
		end  Ending
		want string
	}{
		{"Which courier?\n\n1. The van\n\n2. The post", Unsaid, schema.IntentQuestion},
		{"It is packed. Want me to send it?", EndsTurn, schema.IntentOffer},
		{"Is it heavy? Let me see.", GoesOn, schema.IntentProgress},
		{"Packed. Let me print the label:", Unsaid, schema.IntentProgress},
		{"Sent, see https://post.test/?id=7. Let me know if it is late.", Unsaid, schema.IntentReport},
		{"Packing is done.", EndsTurn, schema.IntentReport},
	} {
		if got := classifyReply(c.text, c.end); got != c.want {
			t.Errorf("%q is %s, want %s", c.text, got, c.want)
		}
	}
}
