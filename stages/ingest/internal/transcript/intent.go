package transcript

import (
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/internal/schema"
)

// This file tells by English phrases what a person or the agent means. Each pattern sees lower case without apostrophes.

// The bytes that are searched at the start of a person's message, after which most is pasted, and at the end of a reply.
const (
	openingLength = 300
	endingLength  = 1200
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

const (
	// filler may come before the words that count.
	filler = `^(?:(?:ok(?:ay)?|oh|ah|u+m+|hm+|please|pls|now|just|lets|wait|actually)\W+)*`
	you    = `\b(?:you|u)`
)

var (
	corrects = anyOf(
		you+`(?:ve| have)? (?:still |just |also |completely )?(?:didnt|did not|havent|have not|forgot|missed|skipped|ignored|broke|misunderstood|messed|left out|were (?:not )?supposed|shouldnt have|should(?: not)? have)\b`,
		`\bwhy (?:did|didnt|are|arent|would|have|havent) `+you+`\b`,
		`\bwhat (?:are|were) `+you+` doing\b`,
		`\bi (?:(?:just|already) (?:told|said|asked)|told `+you+`|(?:didnt|did not|never) (?:ask|say))\b`,
		`\bnot what i (?:asked|meant|want|said)`,
		`\b(?:thats|its|(?:that|this|it) (?:is|was)) (?:still |all |just |completely )?(?:the )?(?:wrong|incorrect|not (?:right|correct))\b`,
		you+`(?:re| are)? \w+ (?:\w+ )?the wrong\b`,
		filler+`(?:no+\W+)?wrong\b`,
		`(?:^|\b(?:this|that) )(?:makes no|(?:doesnt|does not) make(?: any)?) sense\b`,
		`\b(?:build|tests?|ci|lint) (?:(?:is|are|now) )*(?:fail|broke)`,
		`\b(?:as (?:in|per) (?:the )?skill|the skill says|as i (?:said|asked))\b`,
		`\b(?:that|this|it) (?:still )?(?:didnt|did not|doesnt|does not) work\b`,
		`\bstill (?:not|fail\w*|broken|wrong|missing|doesnt|isnt)\b`,
		`\b(?:is|are) broken\b`,
		`\b(?:was|were)(?:nt| not| never) (?:read|run|done|followed|used|\w{3,}ed)\b`,
		`\bi (?:dont|do not) see (?:the|any)\b`,
		filler+`(?:undo|revert) (?:that|this|it)\b`,
		`\bwtf\b|^[^.?!]*(?:\?\?|!\?|\?!)`,
	)
	objects = regexp.MustCompile(filler + `(?:(?:no+|nono|nope|nah)\b|(?:dont|do not|never|not) \w|stop \w+ing\b|shouldnt (?:[^w]|w[^e]))`)
	// apology opens an apology: the person stopped the agent for a mistake of their own.
	apology = regexp.MustCompile(`^(?:(?:ah|oh|wait)\W+)*(?:w?h?oops|sorry|crap|my (?:bad|mistake|fault)|i (?:forgot|meant))\b`)
	// notObjection matches phrases that start like an objection but are not one, such as "no thanks".
	notObjection = regexp.MustCompile(filler + `(?:no\W+(?:thanks?|problem|worries|need|rush|thats (?:all|fine|it))|(?:dont|do not) (?:forget|worry|stop)|never ?mind|not (?:now|yet|sure|bad))\b`)
	continues    = anyOf(
		filler+`(?:yes\W+)?(?:contin\w+|resume|go on|go ahead|keep going|carry on|retry|try (?:it |that )?again)\b`,
		`^.{0,40}\W(?:continue|keep going|carry on|go on|try again)(?: please| pls)?\W*$`,
		filler+`proceed\W*$`,
	)
	pauses            = regexp.MustCompile(`^(?:(?:wait|stop|hold on|hang on|pause|one (?:sec|second|moment)|never ?mind|cancel|please|pls|lets (?:talk|discuss|think)(?: about)?(?: this| it)?(?: first)?)\W*)+$`)
	answers           = regexp.MustCompile(`^(?:(?:y|ye[sp]|yeah|yup|sure|ok(?:ay)?|agreed?|indeed|correct|both|do (?:it|both)|sounds \w+|looks good|lgtm|thanks?|great|nice|perfect|option \w+|\d{1,2})\b|[a-e](?:[).:,]|$))`)
	addresses         = regexp.MustCompile(you + `\b`)
	opensWithQuestion = regexp.MustCompile(`^(?:[^.!?]|\.\S)*\?`)
	// quotation is code, or words that are not the person's own.
	quotation = regexp.MustCompile("(?s:```.*?(?:```|$))|\"[^\"\n]*\"|“[^”\n]*”|(?m:^>.*)")
	// suggests is a request in the form of a question.
	suggests = regexp.MustCompile(`\b(?:why (?:not|dont)|(?:can|could|should|shouldnt|would) (?:we|you|u|it|this|that)|instead)\b`)

	// adds opens a further wish. One with replaces takes the place of what the agent was doing.
	adds     = regexp.MustCompile(filler + `(?:also|and|additionally|btw|by the way|one more thing|(?:i|we) (?:also )?(?:want|need) to|(?:id|i would) (?:also )?like to)\b`)
	replaces = regexp.MustCompile(`\b(?:instead|rather|first)\b|, not\b`)

	offers    = regexp.MustCompile(`\b(?:want (?:me )?to|would you like (?:me|to)|shall (?:i|we)|should i|ready (?:to|for)|anything else)\b`)
	announces = regexp.MustCompile(`(?::|…|\.\.\.)$|\b(?:let me (?:[^k]|k[^n])|ill |i will |now i |im going to )|^(?:now |next\b|\w+ing )`)

	apostrophes = strings.NewReplacer("'", "", "’", "")
)

func plainWords(text string) string {
	return apostrophes.Replace(strings.ToLower(strings.Join(strings.Fields(text), " ")))
}

// classifyPersonMessage classifies a prompt, a queued message, or what was said on rejecting a call.
func classifyPersonMessage(text string) string {
	said := plainWords(quotation.ReplaceAllString(text[:min(len(text), openingLength)], " "))
	switch {
	case apology.MatchString(said) && !continues.MatchString(said) && !addresses.MatchString(said):
		return schema.IntentPause
	case corrects.MatchString(said):
		return schema.IntentCorrection
	case pauses.MatchString(said):
		return schema.IntentPause
	case notObjection.MatchString(said):
		return schema.IntentAnswer
	case objects.MatchString(said):
		return schema.IntentObjection
	case continues.MatchString(said):
		return schema.IntentContinue
	case answers.MatchString(said):
		return schema.IntentAnswer
	case opensWithQuestion.MatchString(said) && !strings.Contains(said, "please") && !suggests.MatchString(said):
		return schema.IntentQuestion
	case adds.MatchString(said) && !replaces.MatchString(said):
		return schema.IntentAddition
	}
	return schema.IntentRequest
}

// classifyReply classifies the agent's text by its last two paragraphs. A list of options does not count as one.
func classifyReply(text string, end Ending) string {
	paragraphs := strings.Split(text[max(0, len(text)-endingLength):], "\n\n")
	first := len(paragraphs)
	for left := 2; first > 0 && left > 0; {
		if first--; !listItem.MatchString(paragraphs[first]) {
			left--
		}
	}
	ending := plainWords(strings.Join(paragraphs[first:], " "))
	asks := questionMark.MatchString(ending)
	switch {
	case end == GoesOn:
		return schema.IntentProgress
	case asks && offers.MatchString(ending):
		return schema.IntentOffer
	case asks:
		return schema.IntentQuestion
	case end != EndsTurn && announces.MatchString(plainWords(paragraphs[len(paragraphs)-1])):
		return schema.IntentProgress
	}
	return schema.IntentReport
}

var (
	listItem     = regexp.MustCompile(`^[\s*]*(?:- |\w[.)])`)
	questionMark = regexp.MustCompile(`\?(?:[\s*)]|$)|？`)
)

// digestOf is never 0, and is equal for prompts that differ only in case and spacing.
func digestOf(prompt string) int32 {
	return int32(xxh3.HashString(plainWords(prompt[:min(len(prompt), maxSearchedBytes)]))%(1<<16)) + 1
}
