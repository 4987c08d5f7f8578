package summary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// section is the part of an output between two echoes, with the commands that may have printed it.
type section struct {
	text []string
	// from is the index of its first line in the output.
	from     int
	printers []int
}

// sectionAfter returns the section that follows an echo, or with -1 the first.
func (r *reading) sectionAfter(echo int) section {
	var s section
	if echo >= 0 {
		s.from = r.echoed[echo] + 1
	}
	to := len(r.lines)
	for i := echo + 1; i < len(r.line); i++ {
		if r.echoed[i] >= 0 {
			to = r.echoed[i]
			break
		}
		if r.prints(i) {
			s.printers = append(s.printers, i)
		}
	}
	s.text = r.lines[s.from:to]
	return s
}

// sectionOf returns the section in which a command's output lies, if it has any.
func (r *reading) sectionOf(at int) section {
	echo := r.shownBy(at) - 1
	for echo >= 0 && r.echoed[echo] < 0 {
		echo--
	}
	return r.sectionAfter(echo)
}

// shownBy returns the command that puts another's output on the line's: the last of its filters, or itself.
func (r *reading) shownBy(at int) int {
	for r.line[at].Stdout > 0 {
		at = int(r.line[at].Stdout)
	}
	return at
}

// last returns the index of the section's last line that is no noise, or -1.
func (s *section) last() int {
	i := len(s.text) - 1
	for i >= 0 && isNoise(s.text[i]) {
		i--
	}
	return i
}

// mute lists the commands that print nothing unless they fail.
var mute = shell.NewTable(map[bool][]string{true: {
	"cd|set-location|set|unset|true|false|:|exit|return|sleep|test|[|mkdir|touch|chmod|rm|cp|mv", "git add", "sed|perl -i",
}})

// prints reports whether a command may put text on the line's output. An echo that was not found printed nothing,
// or at any rate no tool's summary.
func (r *reading) prints(at int) bool {
	c := &r.line[at]
	_, isMute := mute.Find(c.Innermost())
	_, isMarker := markerOf(c)
	isBlank := c.Echo != nil && c.Echo.Whole && strings.TrimSpace(c.Echo.Before) == ""
	return !isMute && !isMarker && !isBlank && !c.Delegates && (c.View != shell.Hidden || c.Stderr != shell.Lost && c.Echo == nil)
}

// others returns the commands besides one whose own text may be in a section. A filter has none.
func (r *reading) others(s section, at int) (others []int) {
	for _, printer := range s.printers {
		if source := r.sourceOf(printer); source != at && !slices.Contains(others, source) {
			others = append(others, source)
		}
	}
	return others
}

// sourceOf returns the command whose output a filter passes on, or the command itself if it is no filter of just one.
func (r *reading) sourceOf(at int) int {
	if r.tools[at] != nil || r.line[at].RunsScript() {
		return at
	}
	source := at
	for i := range at {
		if int(r.line[i].Stdout) == at && r.prints(i) {
			if source != at {
				return at
			}
			source = i
		}
	}
	if source == at {
		return at
	}
	return r.sourceOf(source)
}

// quotation is how a command comes to print what another tool did.
type quotation int

const (
	fromLog quotation = iota + 1
	fromHook
)

var quoting = shell.NewTable(map[quotation][]string{
	fromLog:  {"git show", "gh run", "docker|podman|kubectl|ssh|tmux|curl", "grep|egrep|rg !-n|-c|-l|-q|--line-number"},
	fromHook: {"git commit|push|merge|rebase"},
})

// runsHooks reports whether a command may run checks as git's hooks, and then fails if they do.
func (r *reading) runsHooks(at int) bool {
	kind, _ := quoting.Find(r.line[at].Innermost())
	return kind == fromHook
}

var (
	lintingTask = regexp.MustCompile(`lint|fmt|format|typecheck|vet`)
	testingTask = regexp.MustCompile(`test|spec|e2e`)
)

// mimics reports whether a command that is not the tool itself may print what the tool prints.
func (r *reading) mimics(other int, t *tool) bool {
	c := &r.line[other]
	if c.RunsScript() && (r.tools[other] == nil || r.tools[other].showsTasks()) {
		task := strings.Join(c.Innermost(), " ")
		return !t.Tests || !lintingTask.MatchString(task) || testingTask.MatchString(task)
	}
	_, quotes := quoting.Find(c.Innermost())
	unknownEcho := slices.Contains([]string{"echo", "printf"}, c.Innermost()[0]) && (c.Echo == nil || !c.Echo.Whole)
	return r.tools[other] == nil && c.View != shell.Hidden && (quotes || unknownEcho || len(c.Reads) > 0)
}

// sharers counts the other commands that may have printed a line which is the tool's.
func (r *reading) sharers(others []int, t *tool, line string) (n int) {
	for _, other := range others {
		if r.mimics(other, t) || r.tools[other] != nil && r.tools[other].mayPrint(line) {
			n++
		}
	}
	return n
}
