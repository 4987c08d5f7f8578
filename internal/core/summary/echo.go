package summary

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// escape matches a terminal's control sequences.
var escape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|\(B)`)

// linesOf returns an output's lines as a terminal would leave them, without trailing white space.
func linesOf(output string) (lines []string) {
	if strings.Contains(output, "\x1b") {
		output = escape.ReplaceAllString(output, "")
	}
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \t\r\n")
		lines = append(lines, line[strings.LastIndexByte(line, '\r')+1:])
	}
	return lines
}

// marker is the line that an echo prints: all of it, or what stands around its unknown part.
type marker struct {
	before, after string
	whole, number bool
}

// markerOf returns the line that a command prints, if it can be told from others.
func markerOf(c *shell.Command) (m marker, ok bool) {
	e := c.Echo
	if e == nil || c.Stdout != shell.Shown || !strings.HasSuffix(e.Before+e.After, "\n") {
		return m, false
	}
	m = marker{before: strings.TrimLeft(e.Before, " \t\n"), after: strings.TrimRight(e.After, " \t\n"), whole: e.Whole, number: e.IsStatus()}
	if m.whole {
		m.before = strings.TrimSpace(m.before)
	}
	return m, (m.before != "" || m.number) && !strings.Contains(m.before+m.after, "\n")
}

// unknownPart returns what stands for the marker's unknown part in a line, if the line is the marker.
func (m marker) unknownPart(line string) (part string, ok bool) {
	part, starts := strings.CutPrefix(strings.TrimSpace(line), m.before)
	part, ends := strings.CutSuffix(part, m.after)
	switch {
	case !starts || !ends:
		return "", false
	case m.number:
		_, err := strconv.ParseUint(part, 10, 32)
		return part, err == nil
	}
	return part, !m.whole || part == ""
}

// findEchoes finds the lines that the echoes printed. A text must appear as often as it is echoed, and all in order.
func (r *reading) findEchoes() {
	r.echoed = make([]int, len(r.line))
	echoes := map[marker][]int{}
	for i := range r.line {
		r.echoed[i] = -1
		if m, ok := markerOf(&r.line[i]); ok {
			echoes[m] = append(echoes[m], i)
		}
	}
	for m, commands := range echoes {
		var found []int
		for i, line := range r.lines {
			if _, ok := m.unknownPart(line); ok {
				found = append(found, i)
			}
		}
		for n := 0; n < len(found) && len(found) == len(commands); n++ {
			r.echoed[commands[n]] = found[n]
		}
	}
	last, ordered := -1, true
	for _, at := range r.echoed {
		if at >= 0 {
			last, ordered = at, ordered && at > last
		}
	}
	for i := 0; i < len(r.echoed) && !ordered; i++ {
		r.echoed[i] = -1
	}
}

// surelyEchoed reports whether an echo's line was found, and is not a like line amid the output of an earlier command.
func (r *reading) surelyEchoed(at int) bool {
	if r.echoed[at] < 0 {
		return false
	}
	after := r.sectionAfter(at)
	return len(after.printers) > 0 || after.last() < 0
}

// byStatus reads a command's result from an exit code that the line echoed.
func (r *reading) byStatus(at int) Result {
	for later := at + 1; later < len(r.line); later++ {
		c := &r.line[later]
		if c.Echo == nil || c.Echo.Reports(at) == shell.Masked || !r.surelyEchoed(later) || !r.ran(at) {
			continue
		}
		m, _ := markerOf(c)
		switch code, _ := m.unknownPart(r.lines[r.echoed[later]]); {
		case code == "0":
			return Passed
		case c.Echo.Reports(at) == shell.Own && code != closedPipe:
			return Failed
		}
	}
	return Unsettled
}

// closedPipe is the exit code of a command whose reader stopped early, as head does.
const closedPipe = "141"
