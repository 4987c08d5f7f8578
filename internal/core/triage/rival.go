package triage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// rival returns the first skill that was chosen in this one's place, or nothing.
func (j *judge) rival() string {
	chosen := j.turn.selected
	if chosen == nil {
		for _, in := range j.turn.loads {
			if in.Via != run.ViaCarried && in.Via != run.ViaPreload {
				chosen = append(chosen, in.Name)
			}
		}
	}
	if i := slices.IndexFunc(chosen, j.competes); i >= 0 {
		return chosen[i]
	}
	return ""
}

// competes reports whether choosing the other skill was a choice against this one. A selector that picks once for a request
// makes all skills compete. A model that loads them one by one, as its work goes on, weighs only those that sound alike.
func (j *judge) competes(other string) bool {
	i := slices.IndexFunc(j.turn.loads, func(in run.Injection) bool { return in.Name == other && in.Via != run.ViaCarried })
	if i < 0 {
		return j.Run.Injected == nil || j.verdict.Need != NeededByAction
	}
	in, action := &j.turn.loads[i], j.verdict.action.Call
	switch {
	case in.Via == run.ViaUser, in.At != nil && action != nil && *in.At >= action.I:
		return false
	case in.At == nil || action == nil:
		return true
	}
	own, others := j.description(j.skill.Name), j.description(other)
	return own == "" || others == "" || soundAlike(own, others)
}

// description returns a skill's description as it was listed or, failing that, as it was published.
func (j *judge) description(name string) string {
	if c := listed(j.Run, name); c != nil && c.Description != "" {
		return c.Description
	}
	c := j.catalog.Copy(name, j.Run.Project())
	return c.frontmatter(c.History.Current(j.Run.Time)).Description
}

// soundAlike reports whether two descriptions share at least two words, which are half of those of the shorter one.
func soundAlike(a, b string) bool {
	stemsA, stemsB := stems(a), stems(b)
	shared := len(slices.DeleteFunc(slices.Clone(stemsA), func(stem string) bool { return !slices.Contains(stemsB, stem) }))
	return shared >= 2 && 2*shared >= min(len(stemsA), len(stemsB))
}

var fillers = strings.Fields(`about after also always apply asked asks before changing code conventions creating editing file files from
	guidelines including into invoke must once project reviewing rules should skill source standards that their them then this
	updating used user wants when whenever with working writing your`)

// stems returns the first five letters of each word that says something.
func stems(text string) (list []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if letters := []rune(word); len(letters) > 3 && !slices.Contains(fillers, word) {
			list = append(list, string(letters[:min(len(letters), 5)]))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}
