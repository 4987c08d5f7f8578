package summary

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// view is what a command's filters let through, of both its streams.
type view struct {
	// lost says that a stream went nowhere, and garbled that a filter may have changed lines or dropped any.
	lost, garbled bool
	// first and last are how many lines a head and a tail kept, if they may have dropped some.
	first, last int
	greps       []grep
}

const unlimited = math.MaxInt

// blankSlack is how many blank lines a runtime may have trimmed from the ends of an output.
const blankSlack = 2

// viewOf follows a command's streams through their filters, given that at most count lines came out.
func (r *reading) viewOf(at, count int) view {
	v := view{first: unlimited, last: unlimited}
	if r.cut {
		count = unlimited - blankSlack
	}
	c := &r.line[at]
	for _, stream := range slices.Compact([]shell.Stream{c.Stdout, c.Stderr}) {
		var filters []*shell.Command
		for ; stream > 0; stream = r.line[stream].Stdout {
			filters = append(filters, &r.line[stream])
		}
		v.lost, v.garbled = v.lost || stream == shell.Lost, v.garbled || stream == shell.Mixed
		// How many lines a filter printed is known only while those after it dropped none.
		printed := count
		for _, filter := range slices.Backward(filters) {
			if v.add(filter, printed) {
				printed = unlimited - blankSlack
			}
		}
	}
	return v
}

// add notes a filter that printed at most count lines, and reports whether it may have dropped any.
func (v *view) add(filter *shell.Command, count int) (drops bool) {
	words := filter.Innermost()
	limit, limited := lineLimit(words)
	g, greps := grepOf(filter)
	switch kind := filter.Filter(); {
	case kind == shell.Whole:
		return false
	case kind == shell.Hidden:
		v.lost = true
	case limited && count+blankSlack < limit:
		return false
	case limited && kind == shell.End:
		v.last = min(v.last, limit)
	case limited:
		v.first = min(v.first, limit)
	case greps:
		v.greps = append(v.greps, g)
	default:
		v.garbled = true
	}
	return true
}

// reachesEnd reports whether the view has the last of the lines that its greps keep.
func (v *view) reachesEnd() bool { return !v.lost && !v.garbled && v.first == unlimited }

// showsEnd reports whether the view has the output's last lines, all of them.
func (v *view) showsEnd() bool { return v.reachesEnd() && v.greps == nil }

// showsFailure reports whether a view that has one of the tool's Passes would also have what overturns it.
func (v *view) showsFailure(t *tool) bool {
	if t.Whole && v.last != unlimited || v.last < t.Lines || v.garbled {
		return false
	}
	if t.Runner != "" {
		return v.showsEnd()
	}
	if t.Keeps == nil && !t.Whole {
		return true
	}
	drops := func(g grep) bool { return t.Keeps == nil || slices.ContainsFunc(t.Keeps, g.drops) }
	return v.reachesEnd() && !slices.ContainsFunc(v.greps, drops)
}

// showsAnything reports whether the view would have some line of a failure. Besides a silent tool, that can be one
// whose every line of a pass is filtered out, as in go test | grep -v ^ok.
func (v *view) showsAnything(t *tool) bool {
	if v.greps == nil {
		return t.Silent && !v.lost && !v.garbled && min(v.first, v.last) > blankSlack
	}
	return t.Partial && !t.Whole && v.showsFailure(t) && !slices.ContainsFunc(v.greps, func(g grep) bool { return !g.inverted })
}

var limitFlag = regexp.MustCompile(`(?i)^(?:-n ?|--lines[= ]|-(?:last|first|tail) |-)(\d+)(?: [^-]\S*)?$`)

// defaultLines is how many lines head and tail print if they are not told.
const defaultLines = 10

// lineLimit returns how many lines a head, a tail or PowerShell's like of them prints.
func lineLimit(words []string) (limit int, ok bool) {
	switch strings.ToLower(shell.BaseName(words[0])) {
	case "head", "tail":
		if len(words) == 1 || len(words) == 2 && !strings.ContainsAny(words[1], "-+") {
			return defaultLines, true
		}
	case "select-object", "select":
	default:
		return 0, false
	}
	match := limitFlag.FindStringSubmatch(strings.Join(words[1:], " "))
	if match == nil {
		return 0, false
	}
	limit, err := strconv.Atoi(match[1])
	return limit, err == nil
}
