package query

import (
	"context"
	"fmt"
	"sort"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// historyDays is how far before a filter's range the detector looks, so that it knows the level at the range's start.
const historyDays = 60

// versionPoint is the rates of one version of a skill in one hour or day.
type versionPoint struct {
	skill, version string
	api.Point
}

// versionPoints returns the rows behind every rate, oldest first. No caller may change them.
func (s *Service) versionPoints(ctx context.Context, f api.Filter, step api.Step) ([]versionPoint, error) {
	if step != api.Day || !isSharing(ctx) || !firstDay(f).Equal(f.From) {
		return s.readVersionPoints(ctx, f, step)
	}
	// The page looks for changes too, so one read serves both.
	rows, err := s.readVersionPoints(ctx, withHistory(f), api.Day)
	return rows[sort.Search(len(rows), func(i int) bool { return !rows[i].T.Before(f.From) }):], err
}

// firstDay returns the start of the day on which f's range begins, or zero if that is open.
func firstDay(f api.Filter) time.Time {
	if f.From.IsZero() {
		return f.From
	}
	return api.Day.Start(f.From.In(f.Location()))
}

func withHistory(f api.Filter) api.Filter {
	if f.From.IsZero() {
		return f
	}
	return f.Between(api.Day.Start(firstDay(f).AddDate(0, 0, -historyDays)), f.To)
}

func (s *Service) readVersionPoints(ctx context.Context, f api.Filter, step api.Step) ([]versionPoint, error) {
	period, sc := "toDate32(ts, {zone:String})", s.verdictDays(f)
	if step == api.Hour {
		period, sc = "toStartOfHour(ts, {zone:String})", s.verdictCounts(f)
	}
	sc.params["zone"] = f.Location().String()
	sql := `SELECT skill, version, toInt64(` + period + `) AS period, ` + ratesColumns + `
		` + sc.from() + `GROUP BY skill, version, period HAVING total > 0 ORDER BY period`
	return shared(ctx, sql, sc, func() (rows []versionPoint, err error) {
		var row versionPoint
		var period, last int64
		targets := rateTargets(&row.Rates, &row.skill, &row.version, &period)
		err = s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
			err := scan(targets...)
			if rows == nil || period != last {
				row.T = time.Unix(period, 0).In(f.Location())
				if step == api.Day {
					row.T = api.DayStart(1970, time.January, 1+int(period), f.Location())
				}
				row.End, last = step.Next(row.T), period
			}
			rows = append(rows, row)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("read rates by %s: %w", step, err)
		}
		return rows, nil
	})
}

// pointsBySkill adds up each skill's versions.
func pointsBySkill(rows []versionPoint) map[string][]api.Point {
	skills := map[string][]api.Point{}
	for _, row := range rows {
		if points := skills[row.skill]; points != nil && points[len(points)-1].T.Equal(row.T) {
			points[len(points)-1].Rates = points[len(points)-1].Add(row.Rates)
		} else {
			skills[row.skill] = append(points, row.Point)
		}
	}
	return skills
}
