package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltriage/skilltriage/internal/cause"
	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/safe"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// Usage is what is known of a skill without any rule or label. Each figure counts runs.
type Usage struct {
	Skill string `json:"skill"`
	// Published is set if the skill has a published version. Without one, no load is known to be stale.
	Published bool `json:"published"`
	// Listed and NameOnly are taken over Filter.RunsOnly, since most runs that list a skill have no verdict for it.
	Listed   int64 `json:"listed"`
	NameOnly int64 `json:"name_only"`

	Verdicts   int64                   `json:"verdicts"`
	Buckets    map[triage.Bucket]int64 `json:"buckets"`
	Loaded     int64                   `json:"loaded"`
	ByModel    int64                   `json:"by_model"`
	Typed      int64                   `json:"typed"`
	LoadFailed int64                   `json:"load_failed"`
	Stale      int64                   `json:"stale"`
	Reported   int64                   `json:"reported"`
}

// Failures counts the skill's verdicts in the four failure buckets.
func (u Usage) Failures() int64 {
	var n int64
	for _, b := range triage.Failures() {
		n += u.Buckets[b]
	}
	return n
}

// RunsOnly returns f without what it asks of a verdict, the skill included.
func (f Filter) RunsOnly() Filter {
	runs := f.Period()
	runs.Listed, runs.NameOnly, runs.Attrs, runs.Search, runs.Audit = f.Listed, f.NameOnly, f.Attrs, f.Search, f.Audit
	return runs
}

type listing struct {
	Skill    string `ch:"candidate"`
	Listed   int64  `ch:"times"`
	NameOnly int64  `ch:"times_by_name"`
}

// Usage returns every skill that was listed, has a verdict, or has versions or rules, or only f's if it names one.
// Those with the most failures come first.
func (s *Service) Usage(ctx context.Context, f Filter) ([]Usage, error) {
	var listings []listing
	var skills map[string]Usage
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { listings, err = s.listings(ctx, f); return err })
	group.Go(func() (err error) { skills, err = s.verdictUsage(ctx, f); return err })
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("count the use of skills: %w", err)
	}
	for _, name := range s.knownSkills(f) {
		u := skills[name]
		u.Skill, u.Published = name, len(s.store.Catalog().Skill(name).History.Versions()) > 0
		skills[name] = u
	}
	for _, l := range listings {
		u := skills[l.Skill]
		u.Skill, u.Listed, u.NameOnly = l.Skill, l.Listed, l.NameOnly
		skills[l.Skill] = u
	}
	return slices.SortedFunc(maps.Values(skills), func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Failures(), a.Failures()), cmp.Compare(b.Verdicts, a.Verdicts),
			cmp.Compare(b.Listed, a.Listed), cmp.Compare(a.Skill, b.Skill))
	}), nil
}

// SkillUsage returns the usage of f's skill, or ErrNotFound if nothing at all is known of it.
func (s *Service) SkillUsage(ctx context.Context, f Filter) (Usage, error) {
	skills, err := s.Usage(ctx, f)
	if len(skills) > 0 {
		return skills[0], nil
	}
	if err == nil {
		skills, err = s.Usage(ctx, Filter{Skill: f.Skill, Source: AllSources})
	}
	if err == nil && len(skills) == 0 {
		err = fmt.Errorf("skill %q: %w", f.Skill, ErrNotFound)
	}
	return Usage{Skill: f.Skill}, err
}

// knownSkills returns the skills with versions, rules or labels, or only f's if it names one.
func (s *Service) knownSkills(f Filter) []string {
	var known []string
	for _, skill := range s.store.Catalog().Skills() {
		if f.Skill == "" || f.Skill == skill.Name {
			known = append(known, skill.Name)
		}
	}
	return known
}

func (s *Service) verdictUsage(ctx context.Context, f Filter) (map[string]Usage, error) {
	kinds, err := s.verdictKinds(ctx, f)
	skills := map[string]Usage{}
	for _, k := range kinds {
		u, ok := skills[k.skill]
		if !ok {
			u = Usage{Skill: k.skill, Buckets: map[triage.Bucket]int64{}}
		}
		countIf := func(holds bool) int64 {
			if holds {
				return k.count
			}
			return 0
		}
		u.Buckets[k.bucket] += k.count
		u.Verdicts += k.count
		u.Loaded += countIf(k.loaded)
		u.ByModel += countIf(k.loaded && k.via == run.ViaModel)
		u.Typed += countIf(k.loaded && k.via == run.ViaUser)
		u.LoadFailed += countIf(k.cause == cause.LoadFailed)
		u.Stale += countIf(k.stale)
		u.Reported += countIf(k.reported)
		skills[k.skill] = u
	}
	return skills, err
}

func (s *Service) listings(ctx context.Context, f Filter) ([]listing, error) {
	sc := s.runRows(f.RunsOnly())
	sc.params["skill"] = f.Skill
	// Runs mostly share their listing, so grouping them first leaves little to unfold.
	sql := `SELECT candidate, sum(runs) AS times, sumIf(runs, has(splitByChar('\n', name_only), candidate)) AS times_by_name
		FROM (SELECT CAST(listed AS String) AS names, CAST(name_only AS String) AS name_only, runs
			FROM (SELECT listed, name_only, sum(n) AS runs` + sc.from() + `GROUP BY ALL))
		ARRAY JOIN splitByChar('\n', names) AS candidate WHERE candidate != ''`
	if f.RunsOnly().inRunRollups() {
		sc.table = "facet_hours"
		sql = `SELECT name AS candidate, sumIf(n, kind = 'listed') AS times, sumIf(n, kind = 'name_only') AS times_by_name` +
			sc.from() + `AND kind IN ('listed', 'name_only')`
	}
	if f.Skill != "" {
		sql += ` AND candidate = {skill:String}`
	}
	var listings []listing
	err := s.db.Select(ctx, &listings, sql+` GROUP BY candidate HAVING times > 0`, sc.params)
	return listings, err
}

// inRunRollups reports whether run_hours and facet_hours can count f's runs.
func (f Filter) inRunRollups() bool {
	return f.wholeHours() && len(f.Attrs) == 0 && !f.narrowsRuns() && !f.narrowsVerdicts()
}

// CountRuns counts the runs that f picks. If f asks something of a verdict but names no skill, it counts verdicts
// instead, of which a run may have several.
func (s *Service) CountRuns(ctx context.Context, f Filter) (int64, error) {
	sc := s.runRows(f)
	switch {
	case f.narrowsVerdicts():
		sc = s.verdictDays(f)
	case f.inRunRollups():
		sc.table = "run_hours"
	}
	var n int64
	if err := s.db.Get(ctx, `SELECT sum(n)`+sc.from(), sc.params, &n); err != nil {
		return 0, fmt.Errorf("count runs: %w", err)
	}
	return n, nil
}

// CountsVerdicts reports whether CountRuns counts verdicts for f.
func (f Filter) CountsVerdicts() bool { return f.Skill == "" && f.narrowsVerdicts() }
