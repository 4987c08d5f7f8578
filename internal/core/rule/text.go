package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// narrow drops the events that with, without or prints rule out, and marks those that they leave open.
// An event whose text has expired stays, marked so, for a verdict's memory to settle.
func narrow(events []Event) []Event {
	kept := events[:0]
	for _, e := range events {
		fits, uncertainty := true, cause.Cause("")
		switch {
		case !e.readsExpiringText():
			fits, uncertainty = e.fitsText()
		case e.in.run.TextExpired:
			e.unread = true
		default:
			fits, uncertainty = e.fitsText()
			e.textUncertainty = uncertainty
		}
		e.uncertainty = cmp.Or(e.uncertainty, uncertainty)
		if fits {
			kept = append(kept, e)
		}
	}
	return kept
}

// readsExpiringText reports whether the event's matcher looks at an input or an output. Commands do not expire.
func (e Event) readsExpiringText() bool {
	m := e.matcher
	return m.Prints != nil || m.narrowedByText() && !e.inLine() && (e.file == nil || !e.file.TextKnown)
}

// fitsText reports whether the event may fit its matcher's regexps, and why that is not sure, if it is not.
func (e Event) fitsText() (fits bool, uncertainty cause.Cause) {
	m := e.matcher
	if m.With != nil || m.Without != nil {
		text, missing := e.given()
		if strings.Contains(text, redact.Mark) {
			missing = cause.NoInput
		}
		lacksWith := m.With != nil && !m.With.MatchString(text)
		if m.Without != nil && m.Without.MatchString(text) || lacksWith && missing == "" {
			return false, ""
		}
		if lacksWith || m.Without != nil {
			uncertainty = missing
		}
	}
	if m.Prints != nil && !m.Prints.MatchString(e.Call.Output) {
		return !seesAll(m.Prints, e.Call), cmp.Or(uncertainty, cause.OutputNotSeen)
	}
	return true, uncertainty
}

// given returns the arguments or the written text of the event's call, and why that may not be all of it.
func (e Event) given() (text string, missing cause.Cause) {
	writes := e.matcher.Kind == Write
	switch {
	case writes && e.file != nil && e.file.TextKnown:
		return e.file.Text, ""
	case writes && e.inLine():
		return strings.Join(e.Words(), " "), cause.NoInput
	case e.inLine():
		return givenTo(e.command())
	}
	call := e.Call
	if call.InputCut || call.Input == "" && (writes || call.Command+call.Path+call.Skill == "") {
		missing = cause.NoInput
	}
	if !writes {
		return strings.TrimSpace(call.Command + call.Path + call.Skill + "\n" + call.Input), missing
	}
	if isPatch(call) {
		for name, section := range sections(call.Input) {
			if name == e.subject {
				return section, missing
			}
		}
	}
	return call.Input, missing
}

// fileFlags take a command's text from a file.
var fileFlags = []string{"-F", "--file", "--body-file"}

func givenTo(c *shell.Command) (text string, missing cause.Cause) {
	for i, word := range c.Words {
		_, whole := c.Known(i)
		if !whole || c.Input == "" && slices.Contains(fileFlags, word) {
			missing = cause.NoInput
		}
	}
	return strings.TrimSpace(strings.Join(c.Words, " ") + "\n" + c.Input), missing
}

// seesAll reports whether the regexp's finding no match in what is kept of an output shows that there was none.
func seesAll(pattern *regexp.Regexp, call *run.Call) bool {
	return !strings.Contains(call.Output, redact.Mark) && (!call.OutputCut || call.FailuresKept && onlyFailureLines(pattern))
}
