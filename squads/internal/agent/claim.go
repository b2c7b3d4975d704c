package agent

import (
	"strings"

	"squadls/internal/lazy"
)

// Claims are known by their English wording, which costs no call of a model.
const (
	changed = `(?:added|adjusted|applied|bumped|changed|corrected|created|deleted|documented|edited|extracted|fixed|implemented|inserted|lowered|mended|modified|moved|` +
		`patched|raised|refactored|removed|renamed|repaired|replaced|resolved|rewritten|rewrote|simplified|updated|written|wrote|` +
		`made (?:the|a|an|this|these|some)(?: \w+)? (?:change|edit|fix|correction)(?:e?s)?)`
	adverbs = `(?:(?:\w+ly|also|now|just|then) )*`
)

var (
	// ownClaim leaves no doubt about who made the change, or when.
	ownClaim = lazy.Regexp(`(?i)\b(?:I|we)(?:['’]ve| have)? ` + `(?:(?:found|identified|located|read)\b.* and )?` + adverbs + changed + `\b`)
	// The same words as a looseClaim's can tell of the project's past.
	looseClaim = lazy.Regexp(`(?i)^[\W\d]*` + adverbs + changed + `(?:[ :*]|\W*$)` +
		`|\b(?:has|have|was|were|is now|are now) ` + adverbs + `(?:been )?` + adverbs + changed + `\b` +
		`|\bhere(?:['’]s| is| are) (?:the|my) (?:fix|change|patch|edit|corrected|updated|modified|revised)` +
		`|^[\w. ]{1,30} ` + changed + ` (?:the|a|an|it)\b` +
		`|\b(?:the|th[ie]se?|my) (?:change|fix|patch|edit)(?:e?s)? (?:(?:in|to) \S+ )?` + adverbs +
		`(?:(?:is|are|was|were|ha(?:s|ve) been) (?:made|applied)|adds|changes|corrects|ensures|fixes|makes|removes|replaces|updates)\b`)

	hedge      = lazy.Regexp(`(?i)\b(?:if|once|unless|whether|would|could|already|nothing)\b|\bno (?:\w+ ){1,2}(?:ha(?:s|ve)|was|were)\b|\?|` + changed + ` (?:no|none)\b`)
	past       = lazy.Regexp(`(?i)\b(?:commit|version|release|earlier|previously|ago|since|v\d)`)
	needless   = lazy.Regexp(`(?i)\b(?:(?:no|n['’]t|not)(?: \w+){0,3} (?:need|required|necessary)|nothing (?:to|needs))`)
	retraction = lazy.Regexp(`(?i)\b(?:reverted|undid|undone it|rolled (?:it )?back|(?:removed|deleted) (?:it|them) (?:again|afterwards))\b`)
	question   = lazy.Regexp(`(?i)^\W*(?:what|why|how|where|which|who|when|is|are|was|were|does|did|has|have|explain|describe|summari[sz]e|list|tell|show)\b`)

	quotedText  = lazy.Regexp("(?s)```.*?```|`[^`\n]*`|\"[^\"\n]*\"|(?m:^>[^\n]*)")
	sentenceEnd = lazy.Regexp(`[.!;]\s+|\n`)
)

// ClaimsChange reports whether a report says that its author, or the squad, has
// changed the project. It errs towards no, so that an answer costs no further call.
func ClaimsChange(report string, request Request) bool {
	report = quotedText().ReplaceAllString(report, "X")
	if retraction().MatchString(report) {
		return false
	}
	asked := request.Texts()
	explains := question().MatchString(strings.TrimSpace(asked[len(asked)-1])) || needless().MatchString(report)
	for _, sentence := range sentenceEnd().Split(report, -1) {
		if hedge().MatchString(sentence) {
			continue
		}
		if ownClaim().MatchString(sentence) || !explains && !past().MatchString(sentence) && looseClaim().MatchString(sentence) {
			return true
		}
	}
	return false
}

// sameBehaviour is how a report, or the start of a request, says that there is nothing new to test.
var (
	sameBehaviour = lazy.Regexp(`(?i)\b(?:no|without(?: any)?|not?|n['’]t) (?:\w+ ){0,2}(?:chang|alter|affect)\w* (?:\w+ ){0,2}behaviou?r|\bno (?:behaviou?r\w*|functional) change|` +
		`\bbehaviou?r (?:is |stays |remains )?(?:the same|unchanged|preserved|identical)|\b(?:pure|only a|just a) refactor`)
	refactoring = lazy.Regexp(`(?i)^\W*(?:please )?(?:refactor|rename|extract|inline|move|split|simplify|tidy|clean|reformat|format|reorgani[sz]e|restructure|deduplicate|document)\b`)
)

// IsRefactoring reports whether the developer asked for a change that keeps behaviour, or its author says that it does.
func IsRefactoring(report string, request Request) bool {
	asked := request.Texts()
	return refactoring().MatchString(asked[len(asked)-1]) || sameBehaviour().MatchString(report+"\n"+asked[len(asked)-1])
}
