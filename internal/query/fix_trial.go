package query

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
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
	// withdrawn says which versions had been rolled back when the fix was claimed.
	withdrawn map[string]bool
	// restored says when a rollback has made a version current again. From then on, running it is no excuse for a failure.
	restored map[string]time.Time
	// ahead is left out of the runs since the fix: see problem.Resolution.
	ahead stats.Rate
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
	// otherwise counts the runs in which the same thing went wrong in another way.
	otherwise [sides]int64
}

// trialOf says how a verdict counts for a fix. Unlike in the problem's own count, a rule that was broken in the same way
// is a failure whatever the verdict was filed under.
func trialOf(key problem.Key, k *api.VerdictKind) (one stats.Rate, failedOtherwise bool) {
	one = stats.Rate{K: oneIf(isFailureOf(key, k)), N: oneIf(couldHaveFailed(key, k))}
	switch {
	case one.K > 0 || k.Cause == cause.Disputed:
		return one, false
	case key.Rule == "":
		return one, one.N > 0 && k.Bucket == key.Bucket
	case k.Loaded && k.Bucket != triage.NeverLoaded && resultOf(key.Rule, k) == key.Cause:
		return stats.Rate{K: 1, N: 1}, false
	}
	return one, one.N > 0 && resultOf(key.Rule, k).Broken()
}

// lacksRule reports whether the verdicts of a kind were made without a rule, as when its sentence has been reworded.
func lacksRule(rule string, k *api.VerdictKind) bool {
	result := resultOf(rule, k)
	return rule != "" && (result == "" || result == cause.NotInForce)
}

// sideOf places the runs of a period that begins at from, which is zero for those before the fix.
func (t *fixTrial) sideOf(k *api.VerdictKind, from time.Time) side {
	restoredAt, restored := t.restored[k.Version]
	date, dated := t.dates[k.Version]
	byText := t.Version != "" && k.Loaded && !t.key.IsOldText()
	switch {
	case byText && dated && !t.From.IsZero() && !date.Before(t.From) && !t.withdrawn[k.Version]:
		return withFix
	case from.IsZero():
		return beforeFix
	case !k.Loaded:
		return notLoaded
	case t.key.IsOldText(), restored && !from.Before(restoredAt) && !k.Stale:
		return withFix
	case k.Stale, byText && dated:
		return oldText
	case byText:
		return unidentified
	}
	return withFix
}

func (t *fixTrial) add(c counts[api.VerdictKind], from time.Time) {
	one, otherwise, sideOf := make([]stats.Rate, len(c.kinds)), make([]bool, len(c.kinds)), make([]side, len(c.kinds))
	for i := range c.kinds {
		one[i], otherwise[i] = trialOf(t.key, &c.kinds[i])
		sideOf[i] = t.sideOf(&c.kinds[i], from)
	}
	for _, p := range c.periods {
		day := trialDay{start: p.start}
		for _, count := range p.counts {
			side := sideOf[count.kind]
			day.by[side] = day.by[side].Add(stats.Rate{K: count.n * one[count.kind].K, N: count.n * one[count.kind].N})
			day.otherwise[side] += count.n * oneIf(otherwise[count.kind])
			t.NotChecked += count.n * oneIf(side == withFix && lacksRule(t.key.Rule, &c.kinds[count.kind]))
		}
		t.days = append(t.days, day)
	}
}

// ratesBefore returns the rate of the problem, and that of failing otherwise, from the problem's first failure or a month
// before its last. If the rate moved in that time, a version is compared with the level that it replaced. A fix as of a
// moment is compared with that level only if it is the higher, since people often claim a fix some days after making it.
func (t *fixTrial) ratesBefore() (before, otherwise stats.Rate) {
	var last time.Time
	for _, day := range t.days {
		if day.by[beforeFix].K > 0 {
			last = day.start
		}
	}
	var days []stats.Rate
	for _, day := range t.days {
		if last.Sub(day.start) <= rateBeforeSpans && (len(days) > 0 || day.by[beforeFix].K > 0) {
			days = append(days, day.by[beforeFix])
			otherwise = otherwise.Add(stats.Rate{K: day.otherwise[beforeFix], N: day.by[beforeFix].N})
		}
	}
	before, latest := stats.Sum(days), stats.LatestLevel(days)
	if latest.K > 0 && (t.Version != "" || latest.Value() > before.Value()) {
		return latest, otherwise
	}
	return before, otherwise
}

// since returns a day's runs that test the fix, and the loads among them that may have had an old text. A run that did not
// load the skill cannot say which text it had, so a fix of such misses is tested by all runs, whatever text they loaded.
func (t *fixTrial) since(day trialDay) (runs stats.Rate, maybeOld int64) {
	runs = day.by[withFix].Add(day.by[notLoaded])
	if t.key.Bucket == triage.NeverLoaded {
		old := day.by[oldText].Add(day.by[unidentified])
		runs, maybeOld = runs.Add(old), old.Misses()
	}
	failures := min(t.ahead.K, runs.K)
	early := stats.Rate{K: failures, N: failures + min(t.ahead.Misses(), runs.Misses()-maybeOld)}
	t.ahead = t.ahead.Sub(early)
	return runs.Sub(early), maybeOld
}

// conclude gives an answer only if a second reading of the runs bears it out. A fix is confirmed only if that is so with any
// rise in failing otherwise counted against it. It is no better only if that is so without the workers that may have an old text.
func (t *fixTrial) conclude() *api.Fix {
	for _, day := range t.days {
		t.OldText, t.Unidentified = t.OldText.Add(day.by[oldText]), t.Unidentified+day.by[unidentified].N
	}
	before, otherwiseBefore := t.ratesBefore()
	if before.K == 0 {
		before = t.OldText
	}
	var plain, lenient []stats.Rate
	var otherwise stats.Rate
	var oldLoads, excused int64
	for _, day := range t.days {
		since, maybeOld := t.since(day)
		if since.N == 0 {
			continue
		}
		oldLoads += maybeOld
		excuse := min(since.K, day.by[notLoaded].K, stats.MostFailuresBeside(oldLoads, before)-excused)
		excused += excuse
		failedOtherwise := min(since.Misses(), day.otherwise[withFix]+day.otherwise[notLoaded])
		otherwise = otherwise.Add(stats.Rate{K: failedOtherwise, N: since.N})
		plain, lenient = append(plain, since), append(lenient, since.Sub(stats.Rate{K: excuse, N: excuse + maybeOld}))
	}
	t.Shifted = max(0, otherwise.K-stats.MostFailuresBeside(otherwise.Misses(), otherwiseBefore))
	strict := []stats.Rate{stats.Sum(plain).Add(stats.Rate{K: t.Shifted})}
	t.Fix.Fix = stats.AssessFix(before, plain)
	switch {
	case before.K == 0 && t.Since.K >= failuresWithoutBefore:
		t.Result, t.RunsNeeded = stats.NoBetter, 0
	case before.K == 0,
		t.Result == stats.NoBetter && oldLoads > 0 && stats.AssessFix(before, lenient).Result != stats.NoBetter,
		t.Result == stats.Confirmed && t.Shifted > 0 && stats.AssessFix(before, strict).Result != stats.Confirmed:
		t.Result, t.RunsNeeded = stats.TooEarly, 0
	}
	return &t.Fix
}
