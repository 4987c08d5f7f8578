// Package diff compares two texts line by line, or two lists item by item. It does no I/O.
package diff

import "github.com/aymanbagabas/go-udiff/lcs"

// Op says which side holds a line or an item.
type Op string

// The sides: both, only the first, only the second.
const (
	Same    Op = "same"
	Removed Op = "removed"
	Added   Op = "added"
)

// Step is one row of an alignment. A and B index the two lists, and are -1 on the side that lacks the item.
type Step struct {
	Op   Op
	A, B int
}

// maxPasses bounds the cost of an alignment. One pass of the library finds about 100 edits, and returns what lies between
// them as replaced whole. Past the last pass the result is still right, only longer than it need be.
const maxPasses = 32

// Align lines up two lists, so that each item of either appears once and in order. Within a change, removals come first.
// The same lists always give the same steps, in time that is linear in their length.
func Align(a, b []string) []Step {
	steps := make([]Step, 0, max(len(a), len(b)))
	var i, j int
	changeUpTo := func(endA, endB int) {
		for ; i < endA; i++ {
			steps = append(steps, Step{Removed, i, -1})
		}
		for ; j < endB; j++ {
			steps = append(steps, Step{Added, -1, j})
		}
	}
	match(shared(a, b), shared(b, a), maxPasses, func(inA, inB int) {
		changeUpTo(inA, inB)
		steps = append(steps, Step{Same, i, j})
		i, j = i+1, j+1
	})
	changeUpTo(len(a), len(b))
	return steps
}

// sublist is some items of a list, each with its index there.
type sublist struct {
	items   []string
	indexes []int
}

func (s sublist) slice(from, to int) sublist { return sublist{s.items[from:to], s.indexes[from:to]} }

// shared leaves out the items that the other list lacks. They can match nothing, and would use up the library's edits.
func shared(items, other []string) (s sublist) {
	has := make(map[string]bool, len(other))
	for _, item := range other {
		has[item] = true
	}
	for i, item := range items {
		if has[item] {
			s.items, s.indexes = append(s.items, item), append(s.indexes, i)
		}
	}
	return s
}

// match calls same, in order, with the indexes of each pair of items that it lines up.
func match(a, b sublist, passes int, same func(inA, inB int)) {
	if passes == 0 || len(a.items) == 0 || len(b.items) == 0 {
		return
	}
	var i, j int
	sameUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			same(a.indexes[i], b.indexes[j])
		}
	}
	for _, edit := range lcs.DiffLines(a.items, b.items) {
		sameUpTo(edit.Start)
		if edit != (lcs.Diff{End: len(a.items), ReplEnd: len(b.items)}) {
			match(a.slice(edit.Start, edit.End), b.slice(edit.ReplStart, edit.ReplEnd), passes-1, same)
		}
		i, j = edit.End, edit.ReplEnd
	}
	sameUpTo(len(a.items))
}
