package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// counts is how many rows there are of each kind, by the hour or by the day. No caller may change it.
type counts[K any] struct {
	kinds []K
	// periods are those that have rows, oldest first.
	periods []period
}

type period struct {
	start  time.Time
	counts []count
}

// count is the rows of the kind with an index.
type count struct {
	kind int
	n    int64
}

// totals adds up the periods, for each of c's kinds.
func (c counts[K]) totals() []int64 {
	totals := make([]int64, len(c.kinds))
	for _, p := range c.periods {
		for _, one := range p.counts {
			totals[one.kind] += one.n
		}
	}
	return totals
}

// counting says how to count some rows by kind.
type counting[K any] struct {
	name string
	// columns name a kind, and targets returns where to scan them.
	columns string
	targets func(*K) []any
	// rows returns a FROM clause for f's rows, which have the columns, ts and n.
	rows func(f api.Filter) (string, clickhouse.Params)
	// written calls add for each row that a write gives to those, whatever its run's time, source and attributes.
	written func(w store.Write, add func(K, writtenRow))
	// key tells kinds apart. It is nil where == does.
	key func(K) any
}

// span is a day of the filter's zone, or the part of one that lies in its range, in Unix milliseconds.
type span struct{ from, to int64 }

// countsByDay is what the cache keeps of a counting. Days are kept one by one, so that a page has to bring up
// to date only those that have changed since they were last shown: as a rule, today.
type countsByDay[K any] struct {
	kinds []K
	index map[any]int
	days  map[span]keptDay
}

type keptDay struct {
	read store.Revision
	// exact says that it has nothing of a later revision, so later writes can be added to it.
	exact   bool
	periods []period
}

// maxKeptDays bounds the parts of days that moving ranges leave behind.
const maxKeptDays = 4000

// count returns the counts of f's rows, by api.Hour or api.Day.
func (c counting[K]) count(ctx context.Context, s *Service, f api.Filter, step api.Step) (all counts[K], err error) {
	days, err := s.daysOf(ctx, f)
	if err != nil {
		return all, err
	}
	err = withEntry(ctx, s, f.Between(time.Time{}, time.Time{}), c.name+" by "+string(step), func(e *entry, kept *countsByDay[K], holds holds) error {
		if kept.days == nil || len(kept.days) > maxKeptDays+len(days) {
			*kept = countsByDay[K]{index: map[any]int{}, days: map[span]keptDay{}}
			e.counts.Store(0)
		}
		keep := func(d span, day keptDay) {
			e.counts.Add(day.size() - kept.days[d].size())
			kept.days[d] = day
		}
		var wanted []span
		for _, d := range days {
			day, there := kept.days[d]
			if there && holds(day.read, time.UnixMilli(d.from), time.UnixMilli(d.to)) {
				continue
			}
			if later, ok := c.catchUp(s, f, step, d, kept); ok {
				keep(d, later)
			} else {
				wanted = append(wanted, d)
			}
		}
		for _, group := range readTogether(wanted, days, f.Location()) {
			read, err := c.read(ctx, s, f, step, group, kept)
			if err != nil {
				return fmt.Errorf("count %s: %w", c.name, err)
			}
			for i, d := range group {
				keep(d, read[i])
			}
		}
		all.kinds = slices.Clip(kept.kinds)
		for _, d := range days {
			all.periods = append(all.periods, kept.days[d].periods...)
		}
		return nil
	})
	return all, err
}

// size is in counts. A day and a period each take as much room as a few.
func (d keptDay) size() int64 {
	n := 4 * len(d.periods)
	for _, p := range d.periods {
		n += len(p.counts)
	}
	return int64(n)
}

// read counts some neighbouring days with one query, and adds any new kinds to kept.
func (c counting[K]) read(ctx context.Context, s *Service, f api.Filter, step api.Step, days []span, kept *countsByDay[K]) ([]keptDay, error) {
	revision, zone := s.store.Changes.Revision(), f.Location()
	from, params := c.rows(f.Between(time.UnixMilli(days[0].from).UTC(), time.UnixMilli(days[len(days)-1].to).UTC()))
	params["zone"] = zone.String()
	start := "toDate32(ts, {zone:String})"
	if step == api.Hour {
		start = "toStartOfHour(ts, {zone:String})"
	}
	// One row for each kind is far less to decode than one for each count.
	sql := `SELECT ` + c.columns + `, groupArray(period), groupArray(total) FROM (
		SELECT ` + c.columns + `, toInt64(` + start + `) AS period, toInt64(sum(n)) AS total ` + from + ` GROUP BY ALL HAVING total > 0
	) GROUP BY ALL`
	byStart, size := map[int64][]count{}, 0
	err := s.db.Each(ctx, sql, params, func(scan clickhouse.Scan) error {
		var kind K
		var starts, totals []int64
		if err := scan(append(c.targets(&kind), &starts, &totals)...); err != nil {
			return err
		}
		i := c.indexOf(kind, kept)
		size += len(starts)
		for j, start := range starts {
			byStart[start] = append(byStart[start], count{i, totals[j]})
		}
		return nil
	})
	read := slices.Repeat([]keptDay{{read: revision, exact: s.store.Changes.IsStill(revision)}}, len(days))
	// Many small slices that last would each keep a page of the heap from going back to the system.
	all := make([]count, 0, size)
	for _, number := range slices.Sorted(maps.Keys(byStart)) {
		start := time.Unix(number, 0).In(zone)
		if step != api.Hour {
			start = api.DayStart(1970, time.January, 1+int(number), zone)
		}
		i := sort.Search(len(days)-1, func(i int) bool { return days[i].to > start.UnixMilli() })
		all = append(all[len(all):], byStart[number]...)
		read[i].periods = append(read[i].periods, period{start, slices.Clip(all)})
	}
	return read, err
}

func (c counting[K]) indexOf(kind K, kept *countsByDay[K]) int {
	var name any = kind
	if c.key != nil {
		name = c.key(kind)
	}
	i, known := kept.index[name]
	if !known {
		i = len(kept.kinds)
		kept.kinds, kept.index[name] = append(kept.kinds, kind), i
	}
	return i
}

// readTogether groups the wanted ones of days into neighbours. Part of a day stays alone, since the whole days may then
// come from a smaller table. Where the wanted days lie scattered, those between them are read too.
func readTogether(wanted, days []span, zone *time.Location) [][]span {
	const mostQueries = 5
	whole := func(d span) bool {
		start := api.Day.Start(time.UnixMilli(d.from).In(zone))
		return d == span{start.UnixMilli(), api.Day.Next(start).UnixMilli()}
	}
	var groups [][]span
	for i, d := range wanted {
		if i == 0 || wanted[i-1].to != d.from || !whole(wanted[i-1]) || !whole(d) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], d)
	}
	if len(groups) > mostQueries {
		return readTogether(days[slices.Index(days, wanted[0]):slices.Index(days, wanted[len(wanted)-1])+1], days, zone)
	}
	return groups
}

// daysOf cuts f's range at the midnights of its zone. A range that is open or very long is first cut to the stored runs.
func (s *Service) daysOf(ctx context.Context, f api.Filter) (days []span, err error) {
	from, to, zone := f.From, f.To, f.Location()
	if from.IsZero() || to.IsZero() || to.Sub(from) > 1000*oneDay {
		stored, err := remember(ctx, s, api.Filter{}, "extent", func() (bounds [2]time.Time, err error) {
			err = s.db.Get(ctx, `SELECT min(ts), max(ts) FROM run_hours`, nil, &bounds[0], &bounds[1])
			return bounds, err
		})
		if err != nil {
			return nil, fmt.Errorf("find the first and the last run: %w", err)
		}
		within := f.Within(api.Day.Start(stored[0].In(zone)), api.Day.Next(api.Day.Start(stored[1].Add(time.Hour-1).In(zone))))
		from, to = within.From, within.To
	}
	for start := api.Day.Start(from.In(zone)); start.Before(to) && from.Before(to); {
		next := api.Day.Next(start)
		days = append(days, span{max(start.UnixMilli(), from.UnixMilli()), min(next.UnixMilli(), to.UnixMilli())})
		start = next
	}
	return days, nil
}
