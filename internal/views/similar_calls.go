package views

import (
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/similar"
)

// callPair is a row of two timelines side by side. A side that has nothing there has no call.
type callPair struct {
	this, good timelineRow
	// matched says that the two calls do the same thing, and are not merely in the same place.
	matched bool
}

// sign says how the call on one side differs from the other side: "only", "ending", or not at all.
func (p callPair) sign() string {
	switch {
	case !p.matched:
		return "only"
	case callEnding(p.this.call) != callEnding(p.good.call):
		return "ending"
	}
	return ""
}

// callPairs aligns the calls of both runs, and returns how many rows it left out to keep the page light.
func (s SimilarView) callPairs() (pairs []callPair, more int) {
	for _, p := range pairByRules(s.This.callRows(), s.Good.callRows()) {
		if len(pairs) < drawnCalls || p.this.marks != nil || p.good.marks != nil {
			pairs = append(pairs, p)
		} else {
			more++
		}
	}
	return pairs, more
}

// decisivePairs keeps only the calls that mean something to a rule.
func decisivePairs(pairs []callPair) []callPair {
	var decisive []callPair
	for _, p := range pairs {
		if !p.matched && p.this.marks == nil {
			p.this = timelineRow{}
		}
		if !p.matched && p.good.marks == nil {
			p.good = timelineRow{}
		}
		if p.this.marks != nil || p.good.marks != nil {
			decisive = append(decisive, p)
		}
	}
	return decisive
}

func (r RunView) callRows() []timelineRow {
	return slices.DeleteFunc(r.timeline(), func(row timelineRow) bool { return row.call == nil })
}

// pairByRules first pairs the calls that mean the same to a rule, so that no run of everyday calls can draw them apart.
func pairByRules(this, good []timelineRow) []callPair {
	thisAt, thisRoles := rolesOf(this)
	goodAt, goodRoles := rolesOf(good)
	var pairs []callPair
	var i, j int
	for _, step := range diff.Align(thisRoles, goodRoles) {
		if step.Op == diff.Same {
			a, b := thisAt[step.A], goodAt[step.B]
			pairs = append(append(pairs, pairByKind(this[i:a], good[j:b])...), callPair{this[a], good[b], true})
			i, j = a+1, b+1
		}
	}
	return append(pairs, pairByKind(this[i:], good[j:])...)
}

func rolesOf(rows []timelineRow) (places []int, roles []string) {
	for i, row := range rows {
		if row.marks != nil {
			places, roles = append(places, i), append(roles, row.marks[0].Text)
		}
	}
	return places, roles
}

// pairByKind lets the calls between two matches share rows, which halves the length of the table.
func pairByKind(this, good []timelineRow) []callPair {
	var pairs []callPair
	free := 0
	for _, step := range diff.Align(kindsOf(this), kindsOf(good)) {
		switch step.Op {
		case diff.Same:
			pairs = append(pairs, callPair{this[step.A], good[step.B], true})
			free = len(pairs)
		case diff.Removed:
			pairs = append(pairs, callPair{this: this[step.A]})
		case diff.Added:
			if free == len(pairs) {
				pairs = append(pairs, callPair{})
			}
			pairs[free].good = good[step.B]
			free++
		}
	}
	return pairs
}

func kindsOf(rows []timelineRow) []string {
	kinds := make([]string, len(rows))
	for i, row := range rows {
		kinds[i] = similar.CallKind(row.call)
	}
	return kinds
}
