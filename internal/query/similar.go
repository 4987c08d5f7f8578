package query

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/similar"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// The search for a similar run takes the nearest in time, and reads in full those whose attributes fit best.
const (
	similarNearest = 500
	similarRead    = 60
	similarShown   = 5
	similarReach   = 14 * 24 * time.Hour
)

// Similar returns a few runs in which v's skill did its job, those most like r first. A run that kept the rule in
// question comes before one to which the rule did not apply.
func (s *Service) Similar(ctx context.Context, r api.JudgedRun, v *triage.Verdict) ([]api.Match, error) {
	ids, err := s.goodRuns(ctx, r, v.Skill)
	if err != nil {
		return nil, fmt.Errorf("find runs like %q: %w", r.Run.ID, err)
	}
	others, err := s.JudgedRuns(ctx, ids)
	if err != nil {
		return nil, err
	}
	profile := similar.ProfileOf(r.Run)
	var matches []api.Match
	for _, other := range others {
		// The stored verdict may be waiting to be judged again.
		if good := other.Verdict(v.Skill); good != nil && api.WentRight(good) {
			matches = append(matches, api.Match{JudgedRun: other, Score: profile.Compare(similar.ProfileOf(other.Run)), SameRule: kept(good, v.Rule)})
		}
	}
	slices.SortStableFunc(matches, func(a, b api.Match) int { return cmp.Compare(rankOf(b), rankOf(a)) })
	return matches[:min(len(matches), similarShown)], nil
}

func rankOf(m api.Match) float64 {
	if m.SameRule {
		return 1 + m.Score.Total()
	}
	return m.Score.Total()
}

func kept(v *triage.Verdict, ruleID string) bool {
	for _, o := range v.Outcomes {
		if o.Rule == ruleID {
			return o.Result.Kept()
		}
	}
	return false
}

type goodRun struct {
	ID     string `ch:"run_id"`
	Bucket string `ch:"bucket"`
	Attrs  string `ch:"attrs"`
}

// goodRuns returns followed runs or, for a skill that has none, runs in which it loaded and nobody complained.
func (s *Service) goodRuns(ctx context.Context, r api.JudgedRun, skill string) ([]string, error) {
	always := api.Filter{Skill: skill, Source: r.Run.Source}
	rows, err := s.nearestGood(ctx, r, always.Between(r.Run.Time.Add(-similarReach), r.Run.Time.Add(similarReach)))
	if err == nil && len(rows) == 0 {
		rows, err = s.nearestGood(ctx, r, always)
	}
	var ids []string
	fit := map[string]float64{}
	for _, row := range rows {
		var attributes map[string]string
		if row.Bucket == rows[0].Bucket && json.Unmarshal([]byte(cmp.Or(row.Attrs, "{}")), &attributes) == nil {
			ids, fit[row.ID] = append(ids, row.ID), similar.Attributes(r.Run.Attributes, attributes)
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(fit[b], fit[a]) })
	return ids[:min(len(ids), similarRead)], err
}

func (s *Service) nearestGood(ctx context.Context, r api.JudgedRun, f api.Filter) ([]goodRun, error) {
	sc := s.verdictRows(f)
	sc.params["id"], sc.params["at"], sc.params["limit"] = r.Run.ID, r.Run.Time.UnixMilli(), similarNearest
	var rows []goodRun
	err := s.db.Select(ctx, &rows, "SELECT "+clickhouse.Columns[goodRun]()+sc.fromFinal()+`
		AND bucket IN ('followed', 'unchecked') AND NOT reported AND run_id != {id:String}
		ORDER BY bucket != 'followed', abs(toUnixTimestamp64Milli(ts) - {at:Int64}), run_id LIMIT {limit:UInt32}`, sc.params)
	return rows, err
}
