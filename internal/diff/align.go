// Package diff compares two texts line by line, or two lists item by item. It does no I/O.
package diff

import (
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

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

// patience bounds the search for a shortest alignment. Past it the result is still right, only longer.
const patience = 250 * time.Millisecond

// firstSymbol lies above the surrogates, which would not survive the library's conversions to string.
const firstSymbol = 0xE000

// Align lines up two lists, so that each item of either appears once and in order. Within a change, removals come first.
func Align(a, b []string) []Step {
	symbols := map[string]rune{}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = patience

	var steps []Step
	var i, j int
	for _, d := range dmp.DiffMainRunes(encode(a, symbols), encode(b, symbols), false) {
		for range utf8.RuneCountInString(d.Text) {
			switch d.Type {
			case diffmatchpatch.DiffEqual:
				steps = append(steps, Step{Same, i, j})
				i, j = i+1, j+1
			case diffmatchpatch.DiffDelete:
				steps = append(steps, Step{Removed, i, -1})
				i++
			case diffmatchpatch.DiffInsert:
				steps = append(steps, Step{Added, -1, j})
				j++
			}
		}
	}
	return steps
}

// encode gives each distinct item a rune of its own, because the library compares runes.
func encode(items []string, symbols map[string]rune) []rune {
	runes := make([]rune, len(items))
	for i, item := range items {
		if _, ok := symbols[item]; !ok {
			symbols[item] = firstSymbol + rune(len(symbols))
		}
		runes[i] = symbols[item]
	}
	return runes
}
