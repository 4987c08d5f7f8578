package views

import "slices"

// foldContext is how many rows stay in sight on each side of a notable one, and next to the first and the last.
const foldContext = 2

// rowGroup is neighbouring rows that are shown, or folded away, together.
type rowGroup[T any] struct {
	rows   []T
	folded bool
}

// foldAround divides rows into groups of at most longest. It folds those of at least shortest that lie far from
// anything notable and from both ends.
func foldAround[T any](rows []T, notable func(T) bool, shortest, longest int) []rowGroup[T] {
	quiet := func(i int) bool {
		return i > foldContext && i < len(rows)-1-foldContext && !slices.ContainsFunc(rows[i-foldContext:i+foldContext+1], notable)
	}
	var out []rowGroup[T]
	for start, end := 0, 1; start < len(rows); end++ {
		if end == len(rows) || quiet(end) != quiet(start) || end-start == longest {
			out, start = append(out, rowGroup[T]{rows[start:end], quiet(start) && end-start >= shortest}), end
		}
	}
	return out
}
