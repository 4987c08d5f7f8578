package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// maxTokenCounts bounds what is learned of one skill from a runtime whose counts differ in every run.
const maxTokenCounts = 500

// tokenCount is the length that a run reported for a skill's text. It has the text's hash or, failing that, its label.
type tokenCount struct {
	Skill  string `ch:"skill"`
	Hash   string `ch:"hash"`
	Label  string `ch:"label"`
	Tokens int64  `ch:"tokens"`
}

type tokenCountRow struct {
	tokenCount
	Seq uint64 `ch:"seq"`
}

func tokenCountOf(in *run.Injection) (tokenCount, bool) {
	count := tokenCount{Skill: in.Name, Tokens: int64(in.Tokens)}
	if hash, whole := skill.ParseHash(in.BodySHA256); whole {
		count.Hash = hash
	} else {
		count.Label = in.Version
	}
	return count, in.Tokens > 0 && !in.Partial && !in.HasArguments && count.Hash+count.Label != ""
}

func (s *Skills) loadTokenCounts(ctx context.Context) error {
	var counts []tokenCount
	if err := s.db.Select(ctx, &counts, `SELECT `+clickhouse.Columns[tokenCount]()+` FROM token_counts FINAL`, nil); err != nil {
		return fmt.Errorf("read token counts: %w", err)
	}
	s.tokenCounts = map[string][]tokenCount{}
	for _, count := range counts {
		s.tokenCounts[count.Skill] = append(s.tokenCounts[count.Skill], count)
	}
	return nil
}

// LearnTokenCounts adds to the catalog the lengths that runs report for what they loaded, and says if any was new.
// It also returns those by which a version was not known before.
func (s *Skills) LearnTokenCounts(ctx context.Context, seq uint64, runs []*run.Record) (learned bool, added []int, err error) {
	var rows []tokenCountRow
	taught := map[string]bool{}
	for _, r := range runs {
		for i := range r.Injected {
			if r.Injected[i].Tokens == 0 {
				continue
			}
			count, ok := tokenCountOf(&r.Injected[i])
			if known := s.tokenCounts[count.Skill]; ok && len(known) < maxTokenCounts && !slices.Contains(known, count) {
				s.tokenCounts[count.Skill], taught[count.Skill] = append(known, count), true
				rows = append(rows, tokenCountRow{count, seq})
			}
		}
	}
	if err := clickhouse.Insert(ctx, s.db, "token_counts", rows); err != nil {
		return false, nil, err
	}
	for _, row := range rows {
		if slices.ContainsFunc(s.Catalog().Skill(row.Skill).History.Versions(), func(v skill.Version) bool {
			return row.isOf(&v) && !slices.Contains(v.Tokens, int(row.Tokens))
		}) {
			added = append(added, int(row.Tokens))
		}
	}
	for name := range taught {
		if versions := s.Catalog().Skill(name).History.Versions(); len(versions) > 0 {
			s.editSkill(name, func(k *triage.Skill) { k.History = s.history(name, versions) })
		}
	}
	return len(rows) > 0, added, nil
}

func (count tokenCount) isOf(v *skill.Version) bool {
	return v.HasHash(count.Hash) || count.Label == v.Label
}
