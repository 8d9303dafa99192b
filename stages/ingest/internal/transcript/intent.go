package transcript

import (
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/stages/ingest/internal/phrase"
)

// This file tells by English phrases what a person or the agent means. Each pattern sees lower case without apostrophes.

// The bytes that are searched at the start of a person's message, after which most is pasted, and at the end of a reply.
const (
	openingLength = 300
	endingLength  = 1200
)

const (
	// filler may come before the words that count.
	filler = `^(?:(?:ok(?:ay)?|oh|ah|u+m+|hm+|please|pls|now|just|lets|wait|actually)\W+)*`
	you    = `\b(?:you|u)`
	// quotationMarks has the first character of each kind of quotation.
	quotationMarks = "`\"“>"
)

var (
	corrects = phrase.AnyOf(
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
		`\bwtf\b`,
		`^[^.?!]*(?:\?\?|!\?|\?!)`,
	)
	objects = phrase.AnyOf(filler + `(?:(?:no+|nono|nope|nah)\b|(?:dont|do not|never|not) \w|stop \w+ing\b|shouldnt (?:[^w]|w[^e]))`)
	// apology opens an apology: the person stopped the agent for a mistake of their own.
	apology = phrase.AnyOf(`^(?:(?:ah|oh|wait)\W+)*(?:w?h?oops|sorry|crap|my (?:bad|mistake|fault)|i (?:forgot|meant))\b`)
	// notObjection matches phrases that start like an objection but are not one, such as "no thanks".
	notObjection = phrase.AnyOf(filler + `(?:no\W+(?:thanks?|problem|worries|need|rush|thats (?:all|fine|it))|(?:dont|do not) (?:forget|worry|stop)|never ?mind|not (?:now|yet|sure|bad))\b`)
	continues    = phrase.AnyOf(
		filler+`(?:yes\W+)?(?:contin\w+|resume|go on|go ahead|keep going|carry on|retry|try (?:it |that )?again)\b`,
		`^.{0,40}\W(?:continue|keep going|carry on|go on|try again)(?: please| pls)?\W*$`,
		filler+`proceed\W*$`,
	)
	pauses            = phrase.AnyOf(`^(?:(?:wait|stop|hold on|hang on|pause|one (?:sec|second|moment)|never ?mind|cancel|please|pls|lets (?:talk|discuss|think)(?: about)?(?: this| it)?(?: first)?)\W*)+$`)
	answers           = phrase.AnyOf(`^(?:(?:y|ye[sp]|yeah|yup|sure|ok(?:ay)?|agreed?|indeed|correct|both|do (?:it|both)|sounds \w+|looks good|lgtm|thanks?|great|nice|perfect|option \w+|\d{1,2})\b|[a-e](?:[).:,]|$))`)
	addresses         = phrase.AnyOf(you + `\b`)
	opensWithQuestion = phrase.AnyOf(`^(?:[^.!?]|\.\S)*\?`)
	// quotation is code, or words that are not the person's own.
	quotation = regexp.MustCompile("(?s:```.*?(?:```|$))|\"[^\"\n]*\"|“[^”\n]*”|(?m:^>.*)")
	// suggests is a request in the form of a question.
	suggests = phrase.AnyOf(`\b(?:why (?:not|dont)|(?:can|could|should|shouldnt|would) (?:we|you|u|it|this|that)|instead)\b`)

	// adds opens a further wish. One with replaces takes the place of what the agent was doing.
	adds     = phrase.AnyOf(filler + `(?:also|and|additionally|btw|by the way|one more thing|(?:i|we) (?:also )?(?:want|need) to|(?:id|i would) (?:also )?like to)\b`)
	replaces = phrase.AnyOf(`\b(?:instead|rather|first)\b|, not\b`)

	offers    = phrase.AnyOf(`\b(?:want (?:me )?to|would you like (?:me|to)|shall (?:i|we)|should i|ready (?:to|for)|anything else)\b`)
	announces = phrase.AnyOf(`(?::|…|\.\.\.)$`, `\b(?:let me (?:[^k]|k[^n])|ill |i will |now i |im going to )`, `^(?:now |next\b|\w+ing )`)
)

// classifyPersonMessage classifies a prompt, a queued message, or what was said on rejecting a call.
func classifyPersonMessage(text string) string {
	opening := text[:min(len(text), openingLength)]
	if strings.ContainsAny(opening, quotationMarks) {
		opening = quotation.ReplaceAllString(opening, " ")
	}
	said := phrase.NewText(plainWords(opening))
	switch {
	case apology.Match(said) && !continues.Match(said) && !addresses.Match(said):
		return schema.IntentPause
	case corrects.Match(said):
		return schema.IntentCorrection
	case pauses.Match(said):
		return schema.IntentPause
	case notObjection.Match(said):
		return schema.IntentAnswer
	case objects.Match(said):
		return schema.IntentObjection
	case continues.Match(said):
		return schema.IntentContinue
	case answers.Match(said):
		return schema.IntentAnswer
	case opensWithQuestion.Match(said) && !said.Contains("please") && !suggests.Match(said):
		return schema.IntentQuestion
	case adds.Match(said) && !replaces.Match(said):
		return schema.IntentAddition
	}
	return schema.IntentRequest
}

// classifyReply classifies the agent's text by its last two paragraphs. A list of options does not count as one.
func classifyReply(text string, end Ending) string {
	if end == GoesOn {
		return schema.IntentProgress
	}
	paragraphs := strings.Split(text[max(0, len(text)-endingLength):], "\n\n")
	first := len(paragraphs)
	for left := 2; first > 0 && left > 0; {
		if first--; !listItem.MatchString(paragraphs[first]) {
			left--
		}
	}
	if ending := strings.Join(paragraphs[first:], " "); strings.Contains(ending, "?") || strings.Contains(ending, "？") {
		switch words := phrase.NewText(plainWords(ending)); {
		case !questionMark.Match(words):
		case offers.Match(words):
			return schema.IntentOffer
		default:
			return schema.IntentQuestion
		}
	}
	if end != EndsTurn && announces.Match(phrase.NewText(plainWords(paragraphs[len(paragraphs)-1]))) {
		return schema.IntentProgress
	}
	return schema.IntentReport
}

var (
	listItem     = regexp.MustCompile(`^[\s*]*(?:- |\w[.)])`)
	questionMark = phrase.AnyOf(`\?(?:[\s*)]|$)|？`)
)

// digestOf is never 0, and is equal for prompts that differ only in case and spacing.
func digestOf(prompt string) int32 {
	return int32(xxh3.HashString(plainWords(prompt[:min(len(prompt), maxSearchedBytes)]))%(1<<16)) + 1
}
