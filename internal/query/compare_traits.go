package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Contrast ranks the attribute values, co-loaded skills and versions of f's runs by how they set them apart from the
// followed ones. Where f has no skill, skills take the place of versions.
func (s *Service) Contrast(ctx context.Context, f api.Filter) (api.Contrast, error) {
	group, followed := f.ContrastGroups()
	return s.contrast(ctx, group, followed)
}

func (s *Service) contrast(ctx context.Context, group, followed api.Filter) (api.Contrast, error) {
	own := api.KindVersion
	switch {
	case group.Skill == "":
		own = api.KindSkill
	case group.Bucket == triage.NeverLoaded || group.Activation == triage.Miss || group.Cause.Kind() == cause.NotLoaded:
		own = api.KindCurrent
	}
	// A value outside the 20 most common of its kind is in less than 5% of the runs, which cannot set them apart.
	inGroup, tried, err := s.traitCounts(ctx, group, own, "ORDER BY runs DESC, kind, value LIMIT 20 BY kind LIMIT 1000", nil)
	if err != nil {
		return api.Contrast{}, fmt.Errorf("count the traits of the runs: %w", err)
	}
	wanted := clickhouse.Set[string]{"\x00"}
	for t := range inGroup {
		wanted = append(wanted, t.Kind+"\x00"+t.Value)
	}
	inFollowed, _, err := s.traitCounts(ctx, followed, own, `HAVING concat(kind, char(0), value) IN wanted`, wanted)
	if err != nil {
		return api.Contrast{}, fmt.Errorf("count the traits of the followed runs: %w", err)
	}
	return newContrast(inGroup, inFollowed, tried), nil
}

func newContrast(inGroup, inFollowed map[api.Trait]int64, tried int) api.Contrast {
	c := api.Contrast{Runs: inGroup[api.Trait{}], Followed: inFollowed[api.Trait{}], Traits: []api.TraitShare{}}
	for t, runs := range inGroup {
		if t.Value == "" {
			continue
		}
		in, out := stats.Rate{K: runs, N: c.Runs}, stats.Rate{K: inFollowed[t], N: c.Followed}
		c.Traits = append(c.Traits, api.TraitShare{Trait: t, InGroup: in, InFollowed: out, Difference: stats.Subtract(in, out), SetsApart: stats.SetsApart(in, out, tried)})
	}
	slices.SortFunc(c.Traits, func(a, b api.TraitShare) int {
		switch {
		case a.SetsApart && !b.SetsApart:
			return -1
		case b.SetsApart && !a.SetsApart:
			return 1
		}
		return cmp.Or(cmp.Compare(b.Difference.Low, a.Difference.Low), cmp.Compare(b.InGroup.K, a.InGroup.K),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Value, b.Value))
	})
	return c
}

// ownTraits reads the one trait that a verdict has of its skill. A run that did not load the skill bears the current
// version's label, which would set that version apart wherever other workers still run an old one.
var ownTraits = map[string]string{api.KindSkill: "skill", api.KindVersion: "if(loaded, version, '')", api.KindCurrent: "current_version"}

// traitCounts counts f's verdicts by trait, with all of them under the zero Trait. The SQL in pick chooses among the
// traits and may use the set wanted. The second result is the number of traits before any LIMIT.
func (s *Service) traitCounts(ctx context.Context, f api.Filter, own, pick string, wanted clickhouse.Set[string]) (map[api.Trait]int64, int, error) {
	sc := s.verdictRows(f)
	sc.params["own"] = own
	if wanted != nil {
		sc.params["wanted"] = wanted
	}
	sql := `
		SELECT trait.1 AS kind, trait.2 AS value, sum(verdicts) AS runs, toInt64(count() OVER ())
		FROM (
			SELECT attrs, ` + ownTraits[own] + ` AS own, loaded_with, sum(n) AS verdicts ` + sc.from() + `GROUP BY ALL HAVING verdicts > 0
		)
		ARRAY JOIN arrayConcat(
			[('', ''), ({own:String}, CAST(own AS String))],
			arrayMap(name -> ('with', name), CAST(loaded_with AS Array(String))),
			arrayMap(a -> (concat('attr.', a.1), a.2), JSONExtractKeysAndValues(CAST(attrs AS String), 'String'))
		) AS trait
		GROUP BY kind, value ` + pick
	counts := map[api.Trait]int64{}
	var traits int64
	err := s.db.Each(ctx, sql, sc.params, func(scan clickhouse.Scan) error {
		var t api.Trait
		var runs int64
		err := scan(&t.Kind, &t.Value, &runs, &traits)
		counts[t] = runs
		return err
	})
	return counts, int(traits), err
}
