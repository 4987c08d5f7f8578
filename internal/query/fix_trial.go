package query

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

const (
	// rateBeforeSpans is how far before a problem's last failure its earlier rate is taken from.
	rateBeforeSpans = 30 * oneDay
	// failuresWithoutBefore is how many failures reopen a problem whose earlier ones are gone, so that there is no rate to compare with.
	failuresWithoutBefore = 3
)

// fixTrial sorts the runs in which a problem could have gone wrong by whether they had its fix.
type fixTrial struct {
	api.Fix
	key   problem.Key
	dates map[string]time.Time
	days  []trialDay
}

// side is where a run stands to a fix.
type side int

const (
	beforeFix side = iota
	withFix
	oldText
	unidentified
	// notLoaded is a run since the fix that loaded no text, and so does not say which one it would have had.
	notLoaded
	sides
)

// trialDay holds a day's failures, out of the runs that could have been one, by side.
type trialDay struct {
	start time.Time
	by    [sides]stats.Rate
}

func (t *fixTrial) sideOf(k *api.VerdictKind, sinceFix bool) side {
	date, dated := t.dates[k.Version]
	byText := t.Version != "" && k.Loaded && !t.key.IsOldText()
	switch {
	case byText && dated && !t.From.IsZero() && !date.Before(t.From):
		return withFix
	case !sinceFix:
		return beforeFix
	case !k.Loaded:
		return notLoaded
	case t.key.IsOldText():
		return withFix
	case k.Stale, byText && dated:
		return oldText
	case byText:
		return unidentified
	}
	return withFix
}

func (t *fixTrial) add(c counts[api.VerdictKind], sinceFix bool) {
	one, sideOf := make([]stats.Rate, len(c.kinds)), make([]side, len(c.kinds))
	for i := range c.kinds {
		k := &c.kinds[i]
		one[i], sideOf[i] = stats.Rate{K: oneIf(isFailureOf(t.key, k)), N: oneIf(couldHaveFailed(t.key, k))}, t.sideOf(k, sinceFix)
	}
	for _, p := range c.periods {
		day := trialDay{start: p.start}
		for _, count := range p.counts {
			sum := &day.by[sideOf[count.kind]]
			*sum = sum.Add(stats.Rate{K: count.n * one[count.kind].K, N: count.n * one[count.kind].N})
		}
		t.days = append(t.days, day)
	}
}

// rateBefore begins with the problem's first failure, or a month before its last.
func (t *fixTrial) rateBefore() (before stats.Rate) {
	var last time.Time
	for _, day := range t.days {
		if day.by[beforeFix].K > 0 {
			last = day.start
		}
	}
	for _, day := range t.days {
		if last.Sub(day.start) <= rateBeforeSpans && (before.K > 0 || day.by[beforeFix].K > 0) {
			before = before.Add(day.by[beforeFix])
		}
	}
	return before
}

// conclude confirms a fix only if it holds with every miss counted against it. It finds the fix no better only if that
// is so with the misses left out that workers on an old text may well have had.
func (t *fixTrial) conclude() *api.Fix {
	for _, day := range t.days {
		t.OldText, t.Unidentified = t.OldText.Add(day.by[oldText]), t.Unidentified+day.by[unidentified].N
	}
	before := t.rateBefore()
	if before.K == 0 {
		before = t.OldText
	}
	var strict, lenient []stats.Rate
	var oldLoads, excused int64
	for _, day := range t.days {
		since := day.by[withFix].Add(day.by[notLoaded])
		oldLoads += day.by[oldText].Misses()
		excuse := min(day.by[notLoaded].K, stats.MostFailuresBeside(oldLoads, before)-excused)
		excused += excuse
		if since.N > 0 {
			strict, lenient = append(strict, since), append(lenient, since.Sub(stats.Rate{K: excuse, N: excuse}))
		}
	}
	t.Fix.Fix = stats.AssessFix(before, strict)
	switch {
	case before.K == 0 && t.Since.K >= failuresWithoutBefore:
		t.Result, t.RunsNeeded = stats.NoBetter, 0
	case before.K == 0, t.Result == stats.NoBetter && excused > 0 && stats.AssessFix(before, lenient).Result != stats.NoBetter:
		t.Result, t.RunsNeeded = stats.TooEarly, 0
	}
	return &t.Fix
}
