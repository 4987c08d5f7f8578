package run

import (
	"strings"
	"unicode/utf8"
)

// A record past one of these limits is refused.
const (
	// MaxRecordBytes bounds one record's JSON.
	MaxRecordBytes = 64 << 20
	// MaxDepth bounds the nesting of lists and objects, ignored keys included.
	MaxDepth = 64
	// MaxIDBytes bounds a run id, a session id and the name of a skill or an attribute.
	MaxIDBytes = 256
	// MaxCalls bounds a run's tool calls.
	MaxCalls = 100_000
	// MaxListItems bounds every other list.
	MaxListItems = 10_000
	// MaxAttributes bounds a run's attributes.
	MaxAttributes = 256
)

// Text past one of these limits is cut, and the run is kept.
const (
	// MaxTextBytes bounds a request, a reply, a command and a skill's body.
	MaxTextBytes = 1 << 20
	// MaxOutputBytes is how much of a call's output is kept. Of a longer one, outputEndBytes go to its end.
	MaxOutputBytes = 8 << 10
	outputEndBytes = 4 << 10
	// MaxInputBytes bounds a call's input, and a skill's arguments.
	MaxInputBytes = 16 << 10
	// MaxValueBytes bounds all other text, such as a path, a version or an attribute's value.
	MaxValueBytes = 4 << 10
)

// Items counts what the record's lists hold. An item takes far more memory than the three bytes that can stand for it.
func (r *Record) Items() int {
	n := len(r.Attributes) + len(r.Injected) + len(r.Calls) + len(r.Expected) + len(r.Unwanted) + len(r.Reported.Skills) +
		len(r.BlockTokens) + len(r.Sentinels)
	if r.Selection != nil {
		n += len(r.Selection.Candidates) + len(r.Selection.Selected)
	}
	return n
}

const cutMark = " … "

// cutMiddle shortens s to at most limit bytes. It keeps both ends, because a long shell line is
// usually a here-document with the commands that matter before and after it.
func cutMiddle(s string, limit int) string {
	half := (limit - len(cutMark)) / 2
	head := half
	for head > 0 && !utf8.RuneStart(s[head]) {
		head--
	}
	return s[:head] + cutMark + tail(s, half)
}

// tail returns the whole characters in the last limit bytes of s.
func tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	start := len(s) - limit
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	// The copy lets go of the rest, which can be megabytes.
	return strings.Clone(s[start:])
}

func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\ufffd")
}

// excerpt shortens a sender's value for a message.
func excerpt(s string) string {
	const limit = 60
	if len(s) > limit {
		return cutMiddle(s, limit)
	}
	return s
}
