package query

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Resolve fills the bounds of a relative range, which ends with the newest run of f's source. Every other method
// takes a resolved filter.
func (s *Service) Resolve(ctx context.Context, f api.Filter) (api.Filter, error) {
	f, err := s.resolveAudit(ctx, f)
	if err != nil || f.Range.Duration() == 0 {
		return f, err
	}
	newest, err := s.newestHour(ctx, api.Filter{Source: f.Source})
	if err != nil {
		return f, fmt.Errorf("find the newest run: %w", err)
	}
	if newest.IsZero() {
		newest = s.store.Now()
	}
	return f.EndingAt(newest), nil
}

// newestSQL keeps a wrong clock from moving the pages. A run does not count before its time has come, and one that was
// dated well after its arrival then counts as of its arrival.
const newestSQL = `SELECT if(ts > received + INTERVAL 1 HOUR, received, ts) AS hour FROM run_hours
WHERE %s AND ts <= {now:DateTime64(3, 'UTC')} GROUP BY hour HAVING sum(n) > 0 ORDER BY hour DESC LIMIT 1`

// keptNewest is the answer to newestSQL, which is zero if there is no run.
type keptNewest struct {
	hour, now time.Time
	read      store.Revision
	exact     bool
}

func (s *Service) newestHour(ctx context.Context, f api.Filter) (hour time.Time, err error) {
	now := s.store.Now().Truncate(time.Hour)
	err = withEntry(ctx, s, f, "newest hour", func(_ *entry, kept *keptNewest, holds holds) error {
		current := kept.now.Equal(now)
		if current && !holds(kept.read, time.Time{}, time.Time{}) {
			current = kept.catchUp(s.store.Changes, f)
		}
		if !current {
			sc, revision := s.runRows(f), s.store.Changes.Revision()
			sc.params["now"] = now
			newest, err := s.firstTime(ctx, fmt.Sprintf(newestSQL, sc.where()), sc.params)
			if err != nil {
				return err
			}
			*kept = keptNewest{newest, now, revision, s.store.Changes.IsStill(revision)}
		}
		hour = kept.hour
		return nil
	})
	return hour, err
}

// catchUp takes in the writes since k was read. It reports false if it cannot, as when the newest hour has lost runs.
func (k *keptNewest) catchUp(log *store.ChangeLog, f api.Filter) bool {
	writes, latest, logged := log.Since(k.read)
	if !logged || !k.exact {
		return false
	}
	gained := map[int64]int{}
	for _, w := range writes {
		for i := range w.Runs {
			r := &w.Runs[i]
			hour, received := r.Time.Truncate(time.Hour), r.Received.Truncate(time.Hour)
			if hour.After(k.now) || !writtenRun(r).in(f) {
				continue
			}
			if hour.After(received.Add(time.Hour)) {
				hour = received
			}
			gained[hour.Unix()] += int(r.N)
		}
	}
	if gained[k.hour.Unix()] < 0 {
		return false
	}
	for hour, runs := range gained {
		if runs > 0 && hour > k.hour.Unix() {
			k.hour = time.Unix(hour, 0).UTC()
		}
	}
	k.read = latest
	return true
}

// firstTime returns the time that a query gives, or zero if it gives no row.
func (s *Service) firstTime(ctx context.Context, query string, params clickhouse.Params) (at time.Time, err error) {
	err = s.db.Get(ctx, query, params, &at)
	if errors.Is(err, sql.ErrNoRows) {
		return at, nil
	}
	return at, err
}
