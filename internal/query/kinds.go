package query

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// verdictKind counts the verdicts of a filter that are alike in all but their run and their rules.
type verdictKind struct {
	skill, version, rival   string
	bucket                  triage.Bucket
	cause                   cause.Cause
	via                     run.Via
	stale, loaded, reported bool
	activation, compliance  triage.Tally
	count                   int64
	// first is about when the first of them ran.
	first time.Time
}

// verdictKinds is the one read behind every count of f's verdicts that does not go by time.
func (s *Service) verdictKinds(ctx context.Context, f api.Filter) ([]verdictKind, error) {
	sc := s.verdictDays(f)
	sql := `SELECT skill, version, rival, bucket, cause, via, stale, loaded, reported, activation, compliance, sum(n) AS total, min(ts)` +
		sc.from() + `GROUP BY ALL HAVING total > 0`
	return shared(ctx, sql, sc, func() (kinds []verdictKind, err error) {
		err = s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
			var k verdictKind
			err := scan(&k.skill, &k.version, &k.rival, (*string)(&k.bucket), (*string)(&k.cause), (*string)(&k.via), &k.stale, &k.loaded, &k.reported,
				(*string)(&k.activation), (*string)(&k.compliance), &k.count, &k.first)
			kinds = append(kinds, k)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("count verdicts: %w", err)
		}
		return kinds, nil
	})
}
