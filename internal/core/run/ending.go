package run

import (
	"regexp"
	"slices"
	"strings"
)

// Ending is how a turn ended.
type Ending string

// The endings. With the empty one the record does not say, and Record.Ending works it out.
const (
	// Finished is a turn in which the agent came to an end by itself.
	Finished Ending = "finished"
	// Open is a turn that was still going on when it was recorded.
	Open Ending = "open"
	// Stopped is a turn that the person interrupted or refused, or that an error or a limit ended.
	Stopped Ending = "interrupted"
	// Waiting is a turn that ended with a question to the person.
	Waiting Ending = "waiting"
)

// Ending returns how the turn ended: as the record says, or else as its last call and its reply show.
func (r *Record) Ending() Ending {
	switch {
	case r.Ended != "":
		return r.Ended
	case r.Response != nil && strings.TrimSpace(*r.Response) != "":
		if asks(*r.Response) {
			return Waiting
		}
		return Finished
	}
	for _, call := range slices.Backward(r.Calls) {
		switch {
		case call.Agent != "":
			continue
		case call.Status == Running:
			return Open
		case call.Status == Denied || call.Status == Interrupted:
			return Stopped
		}
		break
	}
	return Finished
}

// closingBytes is how much of the end of a reply is looked at for a question. Options often follow it as a list.
const closingBytes = 600

var request = regexp.MustCompile(`(?im)[?？][\s*_)"']*$|\?\*{0,2} [A-Z(]|\b(?:let me know|tell me (?:which|what|how|if|whether|when)|` +
	`(?:waiting|wait) (?:for|on) (?:your|you|the go|approval|confirmation)|awaiting (?:your|approval|confirmation)|` +
	`please (?:confirm|approve|review|choose|pick|provide|reply|share|run)|say the word|once you (?:confirm|approve|reply|give)|your (?:go|call|approval)\b)`)

// requestWords spares most replies the slow regexp. Every match of request has one of them.
var requestWords = []string{"?", "？", "let me know", "tell me ", "wait", "please ", "say the word", "once you ", "your go", "your call", "your approval"}

// asks reports whether a reply ends by asking the person for something.
func asks(reply string) bool {
	closing := tail(strings.TrimSpace(reply), closingBytes)
	lower := strings.ToLower(closing)
	return slices.ContainsFunc(requestWords, func(word string) bool { return strings.Contains(lower, word) }) && request.MatchString(closing)
}
