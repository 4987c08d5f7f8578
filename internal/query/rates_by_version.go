package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/clickhouse"
)

// maxVersionRates is the most versions that RatesByVersion returns.
const maxVersionRates = 1000

// VersionRates are the rates of the runs that loaded a version, or that loaded none while it was current.
type VersionRates struct {
	// Version is empty for the runs whose version is not known.
	Version string `json:"version"`
	// First and Last are the first and the last hour with such a run.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	Rates
}

// RatesByVersion returns the rates of each version of f's skill that has verdicts. The newest is first.
func (s *Service) RatesByVersion(ctx context.Context, f Filter) ([]VersionRates, error) {
	sc := s.verdictCounts(f)
	sc.params["limit"] = maxVersionRates
	sql := `SELECT version, min(hour) AS first, max(hour), ` + ratesTotals + `
		FROM (SELECT version, toStartOfHour(ts) AS hour, ` + ratesColumns + sc.from() + `GROUP BY version, hour HAVING total > 0)
		GROUP BY version ORDER BY first DESC, version DESC LIMIT {limit:UInt32}`
	versions := []VersionRates{}
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		var v VersionRates
		err := scan(v.targets(&v.Version, &v.First, &v.Last)...)
		versions = append(versions, v)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read rates by version: %w", err)
	}
	date := s.versionDater(f.Skill)
	slices.SortStableFunc(versions, func(a, b VersionRates) int { return date(b.Version, b.First).Compare(date(a.Version, a.First)) })
	return versions, nil
}
