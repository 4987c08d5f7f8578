package run

import (
	"strings"
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/core/redact"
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
		len(r.BlockTokens) + len(r.Sentinels) + len(r.TurnIDs)
	if r.Selection != nil {
		n += len(r.Selection.Candidates) + len(r.Selection.Selected)
	}
	return n
}

const cutMark = " … "

// cutMiddle shortens s to at most limit bytes. It keeps both ends, because a long shell line is
// usually a here-document with the commands that matter before and after it.
// The ends are redacted as they read in the whole, since the cut may part a secret from its name.
func cutMiddle(s string, limit int) string {
	half, cutter := (limit-len(cutMark))/2, redact.NewCutter(s)
	first, last := cutter.Piece(0, len(head(s, half))), cutter.Piece(tailStart(s, half), len(s))
	// A mark can be longer than the secret that it stands for.
	return head(first, half) + cutMark + tail(last, half)
}

// head returns the whole characters in the first limit bytes of s.
func head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// tail returns the whole characters in the last limit bytes of s.
func tail(s string, limit int) string { return s[tailStart(s, limit):] }

func tailStart(s string, limit int) int {
	if len(s) <= limit {
		return 0
	}
	start := len(s) - limit
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return start
}

func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\ufffd")
}

const excerptBytes = 60

// excerpt shortens a sender's value for a message.
func excerpt(s string) string {
	if len(s) > excerptBytes {
		return cutMiddle(s, excerptBytes)
	}
	return s
}

// opening is excerpt for the start of a longer text. Its end is left out, since a secret there would be incomplete.
func opening(s string) string {
	if len(s) > excerptBytes {
		return redact.NewCutter(s).Piece(0, len(head(s, excerptBytes))) + "…"
	}
	return s
}
