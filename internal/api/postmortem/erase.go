package postmortem

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// ErasedMark stands where something was erased.
const ErasedMark = "[erased]"

// minErasedWord keeps an erased value such as "1" or "a" from being taken out of a title or notes.
const minErasedWord = 4

// Erase returns a stored postmortem without the erased runs, and without the ids and values that only they had.
// Its counts and rates stay. One that holds none of it is returned as it is.
func Erase(stored Stored, erased erasure.Erased) (Stored, error) {
	p, err := Decode(stored)
	if err != nil {
		return stored, err
	}
	// gone collects what is replaced, since the title and notes may name it too.
	var gone []string
	p.eachValue(func(name string, value *string) {
		is, failure := erased.Value(name, *value)
		err = cmp.Or(err, failure)
		if is {
			gone, *value = append(gone, *value), ErasedMark
		}
	})
	if session := &p.View.Filter.Session; *session != "" && erased.Session(run.SessionKeyOf(*session)) {
		gone, *session = append(gone, *session), ErasedMark
	}
	if id := p.View.RunID; id != "" && erased.Run(id) {
		gone, p.View = append(gone, id), p.View.withoutRun()
	}
	ids, changed := p.eraseRuns(erased)
	gone = append(gone, ids...)
	if err != nil || gone == nil && !changed {
		return stored, err
	}
	for _, word := range gone {
		p.Title, p.Notes = withoutWord(p.Title, word), withoutWord(p.Notes, word)
	}
	return p.Encode()
}

// eraseRuns returns the ids of the runs that it took out, and whether it changed another.
func (p *Postmortem) eraseRuns(erased erasure.Erased) (ids []string, changed bool) {
	p.Runs = slices.DeleteFunc(p.Runs, func(r FrozenRun) bool {
		goes := erased.Run(r.ID) || erased.Session(r.Thread)
		if goes {
			ids, p.ErasedRuns = append(ids, r.ID), p.ErasedRuns+1
		}
		return goes
	})
	for _, r := range p.Runs {
		// A finding may quote the commands of any turn of its session.
		for i := 0; erased.Touched(r.Thread) && i < len(r.Verdicts); i++ {
			v := &r.Verdicts[i]
			v.Finding, v.Fix, changed = cmp.Or(v.Cause.Meaning(), v.Bucket.Meaning()), cmp.Or(v.Cause.Fix(), v.Bucket.Fix()), true
		}
	}
	return ids, changed
}

// eachValue visits every place that holds the value of an attribute.
func (p *Postmortem) eachValue(visit func(name string, value *string)) {
	inMap := func(attributes map[string]string) {
		for name, value := range maps.Clone(attributes) {
			visit(name, &value)
			attributes[name] = value
		}
	}
	inTrait := func(t *api.Trait) {
		if name, ok := t.Attr(); ok {
			visit(name, &t.Value)
		}
	}
	inMap(p.View.Filter.Attrs)
	for _, r := range p.Runs {
		inMap(r.Attributes)
	}
	for _, change := range p.Changes {
		for i := range change.Suspects {
			inTrait(&change.Suspects[i].Trait)
		}
	}
	for i := 0; p.Contrast != nil && i < len(p.Contrast.Traits); i++ {
		inTrait(&p.Contrast.Traits[i].Trait)
	}
	for i := 0; p.Holdouts != nil && i < len(p.Holdouts.Rows); i++ {
		visit(p.Holdouts.Attribute, &p.Holdouts.Rows[i].Value)
	}
}

func withoutWord(text, word string) string {
	if len(word) < minErasedWord {
		return text
	}
	pattern := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(word) + `($|[^\pL\pN])`)
	// Two occurrences with one character between them cannot both match at once.
	for range 2 {
		text = pattern.ReplaceAllString(text, "${1}"+ErasedMark+"${2}")
	}
	return text
}
