package query

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
)

// writtenRow is what the rows of verdicts and of run_index have in common.
type writtenRow struct {
	time          time.Time
	source, attrs string
	n             int8
}

func writtenVerdict(v *store.VerdictRow) writtenRow {
	return writtenRow{v.Time, v.Source, v.Attrs, v.N}
}

func writtenRun(r *store.IndexRow) writtenRow { return writtenRow{r.Time, r.Source, r.Attrs, r.N} }

// inPeriod is sharedConditions for a run at hand. It asks for the attributes only if it needs them.
func inPeriod(f api.Filter, at time.Time, source run.Source, attrs func() map[string]string) bool {
	if at.Before(f.From) || !f.To.IsZero() && !at.Before(f.To) || f.Source != api.AllSources && source != cmp.Or(f.Source, run.Production) {
		return false
	}
	for name, wanted := range f.Attrs {
		if attrs()[name] != wanted {
			return false
		}
	}
	return true
}

func (r writtenRow) in(f api.Filter) bool {
	return inPeriod(f, r.time, run.Source(r.source), func() map[string]string { return store.AttrsOf(r.attrs) })
}

// verdictsIn yields the written rows that f takes in. It is for a filter that is inRollups.
func verdictsIn(writes []store.Write, f api.Filter) iter.Seq[*store.VerdictRow] {
	return func(yield func(*store.VerdictRow) bool) {
		matches := f.Matcher()
		for _, w := range writes {
			for i := range w.Verdicts {
				if v := &w.Verdicts[i]; matches(new(kindOf(v))) && writtenVerdict(v).in(f) && !yield(v) {
					return
				}
			}
		}
	}
}

// catchUp returns a kept day with the writes since added to it, which spares a query. It reports false if it cannot.
func (c counting[K]) catchUp(s *Service, f api.Filter, step api.Step, d span, kept *countsByDay[K]) (keptDay, bool) {
	day := kept.days[d]
	writes, latest, logged := s.store.Changes.Since(day.read)
	// Where the clocks change by half an hour, ClickHouse has hours of its own.
	_, offsetEnds := time.UnixMilli(d.from).In(f.Location()).ZoneBounds()
	clocksChange := !offsetEnds.IsZero() && offsetEnds.UnixMilli() < d.to
	if !logged || !day.exact || !inRollups(f) || clocksChange {
		return keptDay{}, false
	}
	// Pages may still be reading the old periods.
	day.read, day.periods = latest, slices.Clone(day.periods)
	for i := range day.periods {
		day.periods[i].counts = slices.Clone(day.periods[i].counts)
	}
	f = f.Between(time.UnixMilli(d.from), time.UnixMilli(d.to))
	for _, w := range writes {
		c.written(w, func(kind K, row writtenRow) {
			if row.in(f) {
				day.add(step.Start(row.time.In(f.Location())), count{c.indexOf(kind, kept), int64(row.n)})
			}
		})
	}
	for i := range day.periods {
		day.periods[i].counts = slices.DeleteFunc(day.periods[i].counts, func(one count) bool { return one.n == 0 })
	}
	day.periods = slices.DeleteFunc(day.periods, func(p period) bool { return len(p.counts) == 0 })
	return day, true
}

func (d *keptDay) add(start time.Time, more count) {
	i, there := slices.BinarySearchFunc(d.periods, start, func(p period, t time.Time) int { return p.start.Compare(t) })
	if !there {
		d.periods = slices.Insert(d.periods, i, period{start: start})
	}
	p := &d.periods[i]
	if j := slices.IndexFunc(p.counts, func(one count) bool { return one.kind == more.kind }); j >= 0 {
		p.counts[j].n += more.n
	} else {
		p.counts = append(p.counts, more)
	}
}
