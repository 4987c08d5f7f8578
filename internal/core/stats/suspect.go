package stats

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// minPart is the least part of a shift that a suspect must account for.
	minPart = 0.25
	// minReleaseShare is the least share of the runs that a release needs to answer for its successors too. It keeps
	// someone's local edit from taking the blame for the release that came an hour later.
	minReleaseShare = 0.05
)

// Role says how a factor can bear on a rate.
type Role int

// The roles. Hits and misses alike have a Release and Traits; only a miss has a Rival or a Symptom.
const (
	// Release is a version. Later ones are taken to inherit what it changed.
	Release Role = iota
	// Trait is a value of an attribute.
	Trait
	// Rival is the skill that won a miss.
	Rival
	// Symptom is the way in which a run missed. It says how and not why, so it ranks after the other roles.
	Symptom
)

// Factor is something that some of the runs round a shift had.
type Factor struct {
	Role Role
	// Kind names the values that exclude each other, such as "attr.model".
	Kind, Value string
	// Before and After count its runs on each side of the shift.
	Before, After Rate
	// First is when its first run took place.
	First time.Time
}

// Clue is the reason for suspecting a factor.
type Clue string

// The clues.
const (
	// Contrast means that runs with the factor moved and the others much less.
	Contrast Clue = "contrast"
	// Timing means that the factor came in when the rate moved.
	Timing Clue = "timing"
	// Misses means that the misses which came or went were largely the factor's.
	Misses Clue = "misses"
)

// Suspect is a factor that goes with a shift.
type Suspect struct {
	Factor
	Clue Clue
	// Score is how well the factor tells hits from misses, where 1 is as well as the shift's date does.
	Score float64
}

// Evidence is the runs round a shift.
type Evidence struct {
	Before, After Rate
	// Dispersion is the shift's.
	Dispersion float64
	Factors    []Factor
}

// Suspects ranks the factors that go with the shift, strongest first, and leaves out the bystanders.
func (s Evidence) Suspects() []Suspect {
	byDate := deviance(s.Before.counts(), s.After.counts())
	if byDate == 0 {
		return nil
	}
	kinds := map[string][]Factor{}
	for _, f := range s.Factors {
		kinds[f.Kind] = append(kinds[f.Kind], f)
	}
	var suspects []Suspect
	for _, f := range s.Factors {
		if clue, g := s.examine(f, kinds[f.Kind], byDate); clue != "" {
			suspects = append(suspects, Suspect{f, clue, max(0, g/byDate)})
		}
	}
	slices.SortFunc(suspects, func(a, b Suspect) int {
		if (a.Role == Symptom) != (b.Role == Symptom) {
			return cmp.Compare(a.Role, b.Role)
		}
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Value, b.Value))
	})
	return suspects
}

// examine returns the clue against f, if there is one, and the deviance that f accounts for.
func (s Evidence) examine(f Factor, kind []Factor, byDate float64) (Clue, float64) {
	slack := dateSlack * s.Dispersion
	if f.Role == Rival || f.Role == Symptom {
		if !s.tookMisses(f, len(kind)) {
			return "", 0
		}
		// A rival that always won every miss fits exactly as well as the date. The slack puts it behind a timely release.
		return Misses, deviance(Rate{f.Before.N, s.Before.N}.counts(), Rate{f.After.N, s.After.N}.counts()) - slack
	}
	// The best of an attribute's many values fits somewhat by luck.
	luck := 0.0
	if f.Role == Trait {
		luck = 2 * math.Log(float64(len(kind))) * s.Dispersion
	}
	arrival := s.timing(f, kind, byDate)
	switch {
	case s.movedAlone(f):
		return Contrast, max(arrival, s.beyond(f.After, s.Before.Add(s.After).Sub(f.After))) - luck
	case arrival > 0 && arrival >= byDate-slack:
		return Timing, arrival - luck
	}
	return "", 0
}

// timing is the deviance that f's coming into use accounts for, or 0. It is weighed against the date on the runs that
// took part in the changeover.
func (s Evidence) timing(f Factor, kind []Factor, byDate float64) float64 {
	rest := s.withoutStragglers(f, kind)
	if rest.size()*s.size() <= 0 {
		return 0
	}
	g := rest.arrival(f.Before, f.After)
	if _, share := s.shares(f); share >= minPart || f.Role == Release && share >= minReleaseShare {
		g = max(g, rest.arrival(withSuccessors(f, kind)))
	}
	if g == 0 {
		return 0
	}
	return g - deviance(rest.Before.counts(), rest.After.counts()) + byDate
}

// withoutStragglers sets aside the few runs of older values that go on through the shift. A worker that is stuck on an
// old version and always fails would otherwise be the alibi of every later release.
func (s Evidence) withoutStragglers(f Factor, kind []Factor) Evidence {
	var stragglers Factor
	for _, other := range kind {
		before, after := s.shares(other)
		if other.First.Before(f.First) && before < minPart && after > 0 && after <= 4*before {
			stragglers.Before, stragglers.After = stragglers.Before.Add(other.Before), stragglers.After.Add(other.After)
		}
	}
	if before, after := s.shares(stragglers); max(before, after) >= minPart {
		return s
	}
	return Evidence{Before: s.Before.Sub(stragglers.Before), After: s.After.Sub(stragglers.After)}
}

// shares returns the part of the runs that have f, on each side of the shift.
func (s Evidence) shares(f Factor) (before, after float64) {
	return Rate{f.Before.N, s.Before.N}.Value(), Rate{f.After.N, s.After.N}.Value()
}

// size is the change of the rate, negative for a drop.
func (s Evidence) size() float64 { return s.After.Value() - s.Before.Value() }

// beyond is the deviance of a against b if a lies beyond b in the direction of the shift, and otherwise 0.
func (s Evidence) beyond(a, b Rate) float64 {
	if s.size() < 0 {
		return lead(b, a)
	}
	return lead(a, b)
}

// movedAlone reports whether f's runs stand out from the others after the shift, and the shift shrinks without them.
// A value whose runs were always worse passes the first test and fails the second.
func (s Evidence) movedAlone(f Factor) bool {
	before, after := s.Before.Sub(f.Before), s.After.Sub(f.After)
	if before.N < minTrials {
		before = s.Before
	}
	return significant(s.beyond(f.After, after)/s.Dispersion, len(s.Factors)) &&
		(after.Value()-before.Value())/s.size() <= 1-minPart
}

// arrival is the deviance of the given runs against all others whatever their date, if their becoming more common
// accounts for half of the shift. Good runs of an earlier release and bad runs before a later one both lower it.
func (s Evidence) arrival(before, after Rate) float64 {
	with := before.Add(after)
	without := s.Before.Add(s.After).Sub(with)
	growth := Rate{after.N, s.After.N}.Value() - Rate{before.N, s.Before.N}.Value()
	if growth*(with.Value()-without.Value())/s.size() < 0.5 {
		return 0
	}
	return s.beyond(with, without)
}

// withSuccessors pools f's runs with those of the values of its kind that came later.
func withSuccessors(f Factor, kind []Factor) (before, after Rate) {
	for _, other := range kind {
		if !other.First.Before(f.First) {
			before, after = before.Add(other.Before), after.Add(other.After)
		}
	}
	return before, after
}

// tookMisses reports whether most of the misses that came or went were f's, or many were and its share of them changed.
func (s Evidence) tookMisses(f Factor, tries int) bool {
	before, after := s.shares(f)
	part := (before - after) / s.size()
	changed := s.beyond(Rate{f.Before.N, s.Before.Misses()}, Rate{f.After.N, s.After.Misses()})
	return part >= 0.5 || part >= minPart && significant(changed/s.Dispersion, tries)
}
