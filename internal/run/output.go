package run

import (
	"slices"
	"strings"
)

// failureWords mark the lines of a long output that are kept besides its end.
var failureWords = []string{"fail", "error", "panic", "fatal", "exception", "traceback", "not ok", "denied", "✗", "✘", "✖", "❌"}

// MentionsFailure reports whether text has, in any letter case, a word for which a line of a long output is kept.
func MentionsFailure(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(failureWords, func(word string) bool { return strings.Contains(text, word) })
}

// gapLine stands between the failure lines of a long output and its end.
const gapLine = "…\n"

// SetOutput keeps what the call printed or, if that is long, its end and the earlier lines that mention a failure.
// Set OutputCut first if the runtime had already left some of it out.
func (c *Call) SetOutput(output string) {
	if len(output) <= MaxOutputBytes {
		c.Output = output
		return
	}
	end := tail(output, outputEndBytes)
	if _, wholeLines, _ := strings.Cut(end, "\n"); wholeLines != "" {
		end = wholeLines
	}
	failures, all := failureLines(output[:len(output)-len(end)], MaxOutputBytes-len(end)-len(gapLine))
	c.FailuresKept = all && (!c.OutputCut || c.FailuresKept)
	c.Output, c.OutputCut = failures+gapLine+end, true
}

// failureLines returns as many of the lines that mention a failure as fit in limit bytes, and whether those are all.
func failureLines(text string, limit int) (lines string, all bool) {
	var kept strings.Builder
	all = strings.HasSuffix(text, "\n")
	for line := range strings.Lines(text) {
		switch {
		case !MentionsFailure(line):
		case kept.Len()+len(line) > limit:
			all = false
		default:
			kept.WriteString(line)
		}
	}
	return kept.String(), all
}

// SetInput keeps what the call was given or, if that is long, its two ends.
func (c *Call) SetInput(input string) {
	if c.Input = input; len(input) > MaxInputBytes {
		c.Input, c.InputCut = cutMiddle(input, MaxInputBytes), true
	}
}
