package run

import (
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/redact"
)

// failureWords mark the lines of a long output that are kept besides its end.
var failureWords = []string{"fail", "error", "panic", "fatal", "exception", "traceback", "not ok", "denied", "✗", "✘", "✖", "❌"}

// startsFailureWord marks the pairs of bytes with which a failure word can start, in any letter case.
var startsFailureWord = func() (pairs [1 << 16]bool) {
	for _, word := range failureWords {
		pairs[foldedPair(word)] = true
	}
	return pairs
}()

func foldedPair(s string) uint16 { return uint16(s[0])<<8 | uint16(s[1]) | 0x2020 }

// MentionsFailure reports whether text has, in any letter case, a word for which a line of a long output is kept.
func MentionsFailure(text string) bool { return indexFailure(text) >= 0 }

func indexFailure(text string) int {
	for at := range len(text) - 1 {
		if !startsFailureWord[foldedPair(text[at:])] {
			continue
		}
		for _, word := range failureWords {
			if word[0]|0x20 == text[at]|0x20 && strings.EqualFold(text[at:min(len(text), at+len(word))], word) {
				return at
			}
		}
	}
	return -1
}

// gapLine stands between the failure lines of a long output and its end.
const gapLine = "…\n"

// SetOutput keeps what the call printed or, if that is long, its end and the earlier lines that mention a failure.
// Those are redacted as they read in the whole. Set OutputCut first if the runtime had already left some of it out.
func (c *Call) SetOutput(output string) {
	if len(output) <= MaxOutputBytes {
		c.Output = output
		return
	}
	cutter := redact.NewCutter(output)
	start, end := outputEnd(output, cutter, outputEndBytes)
	failures, all := failureLines(output, start, cutter, MaxOutputBytes-len(end)-len(gapLine))
	c.FailuresKept = all && (!c.OutputCut || c.FailuresKept)
	c.Output, c.OutputCut = failures+gapLine+end, true
}

// outputEnd returns about the last size bytes of output, and where they start. They start with a whole line
// unless that would give up more than half of them.
func outputEnd(output string, cutter *redact.Cutter, size int) (start int, end string) {
	start = tailStart(output, size)
	if partial := strings.IndexByte(output[start-1:], '\n'); 0 <= partial && partial <= size/2 {
		start += partial
	}
	end = cutter.Piece(start, len(output))
	// A mark can be longer than the secret that it stands for.
	if len(end) > MaxOutputBytes-len(gapLine) {
		return outputEnd(output, cutter, size/2)
	}
	return start, end
}

// failureLines returns as many of the lines that start before stop and mention a failure as fit in limit bytes,
// and whether those are all.
func failureLines(output string, stop int, cutter *redact.Cutter, limit int) (lines string, all bool) {
	whole := strings.LastIndexByte(output[:stop], '\n') + 1
	// The line in which the end begins has lost its start.
	divided, _, _ := strings.Cut(output[whole:], "\n")
	all = whole == stop || !MentionsFailure(divided)

	var kept strings.Builder
	for from := 0; all || limit-kept.Len() >= shortestFailureLine; {
		at := indexFailure(output[from:whole])
		if at < 0 {
			break
		}
		start := from + strings.LastIndexByte(output[from:from+at], '\n') + 1
		from += at + strings.IndexByte(output[from+at:], '\n') + 1
		line := output[start:from]
		if kept.Len()+len(line) <= limit {
			line = cutter.Piece(start, from)
		}
		if kept.Len()+len(line) > limit {
			all = false
			continue
		}
		kept.WriteString(line)
		// A secret of several lines takes their ends with it.
		if !strings.HasSuffix(line, "\n") && kept.Len() < limit {
			kept.WriteByte('\n')
		}
	}
	return kept.String(), all
}

// shortestFailureLine is the room below which the search for more lines that fit is not worth its time.
const shortestFailureLine = 32

// SetInput keeps what the call was given or, if that is long, its two ends.
func (c *Call) SetInput(input string) {
	c.Input = input
	if len(input) > MaxInputBytes {
		c.Input, c.InputCut = cutMiddle(input, MaxInputBytes), true
	}
}

// LacksEnd reports whether the end of what the call printed is not known.
func (c *Call) LacksEnd() bool {
	return c.OutputCut && (c.Output == "" || strings.HasSuffix(strings.TrimSpace(c.Output), "\n…"))
}
