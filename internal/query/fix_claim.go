package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// NewResolution returns what a fix of a problem that someone claims now has to remember.
func (s *Service) NewResolution(ctx context.Context, key problem.Key, version, by string) (problem.Resolution, error) {
	r := problem.Resolution{At: s.Now().Truncate(time.Millisecond), By: by, Version: strings.TrimSpace(version), Source: run.Production}
	dates, err := s.versionDates(ctx, key.Skill, s.Releases(key.Skill))
	if err != nil {
		return r, err
	}
	for _, at := range dates {
		r.After = laterOf(r.After, at)
	}
	for _, source := range []run.Source{run.Production, run.Eval} {
		last, err := s.runKeys(ctx, api.Filter{Source: source}.WithProblem(key), nil, 1)
		if err != nil {
			return r, err
		}
		if len(last) > 0 {
			// A sync publishes the skill's past too, and a version from before the last failure is not its fix.
			r.Source, r.After = source, laterOf(r.After, slices.MinFunc([]time.Time{last[0].Time, r.At}, time.Time.Compare))
			break
		}
	}
	if r.Copy, err = s.meantCopy(ctx, key, r); err != nil {
		return r, err
	}
	ahead := api.Filter{Skill: key.Skill, Source: r.Source, From: r.At}
	if r.Ahead, err = s.countTrials(ctx, key, ahead); err != nil || projectOf(r.Copy) == "" {
		return r, err
	}
	r.AheadInCopy, err = s.countTrials(ctx, key, inProject(ahead, projectOf(r.Copy)))
	return r, err
}

// countTrials returns how f's runs would count for a fix.
func (s *Service) countTrials(ctx context.Context, key problem.Key, f api.Filter) (runs stats.Rate, err error) {
	kinds, err := s.verdictKinds(ctx, f)
	for _, k := range kinds {
		one, _ := trialOf(key, k.VerdictKind)
		runs = runs.Add(stats.Rate{K: one.K * k.count, N: one.N * k.count})
	}
	return runs, err
}

// projectOf returns the project whose runs a copy has, or nothing for all runs. A further copy in one of a project's
// folders has that project's.
func projectOf(copyName string) string {
	if copyName == problem.SharedCopy {
		return ""
	}
	project, _, _ := strings.Cut(copyName, "/")
	return project
}

func inProject(f api.Filter, project string) api.Filter {
	if project != "" {
		f.Attrs = map[string]string{"project": project}
	}
	return f
}

// fixedCopy returns the project whose runs test a fix, and the versions that it has. Where a skill has several copies,
// a change to one says nothing of the others. The project is empty if all runs test the fix.
func (s *Service) fixedCopy(ctx context.Context, key problem.Key, r problem.Resolution) (project string, versions []skill.Version, err error) {
	meant, err := s.meantCopy(ctx, key, r)
	versions = s.Releases(key.Skill)
	if err != nil || meant == "" {
		return "", versions, err
	}
	if own := s.Catalog().Copy(key.Skill, meant).History; meant != problem.SharedCopy && !fixIsShared(r, own) {
		return projectOf(meant), own.Versions(), nil
	}
	return "", slices.DeleteFunc(slices.Clone(versions), func(v skill.Version) bool { return v.Project != "" }), nil
}

// fixIsShared reports whether a copy got its fix in a version that belongs to no project. For a fix as of a moment,
// that is the version that was current then.
func fixIsShared(r problem.Resolution, own skill.History) bool {
	if r.Version == "" {
		current := own.Current(r.At)
		return current != nil && current.Project == ""
	}
	label, _ := fixStart(r, publicationDates(own.Versions()))
	return slices.ContainsFunc(own.Versions(), func(v skill.Version) bool { return v.Label == label && v.Project == "" })
}

// meantCopy returns the copy that a fix is taken to be in: the one that has the named version or, of those that may be meant,
// the one that had failed most when the fix was claimed. It is empty if the skill has only one text, or no copy had failed.
func (s *Service) meantCopy(ctx context.Context, key problem.Key, r problem.Resolution) (string, error) {
	// has holds the copies that have versions, and whether the named one is among them.
	has, named := map[string]bool{}, false
	for _, v := range s.Releases(key.Skill) {
		name := cmp.Or(v.Project, problem.SharedCopy)
		has[name], named = has[name] || v.Label == r.Version, named || v.Label == r.Version
	}
	copies, most := slices.Sorted(maps.Keys(has)), int64(0)
	if _, shared := has[problem.SharedCopy]; !shared && !named {
		// A project that has only rules of its own borrows a text.
		copies = s.Catalog().Projects(key.Skill)
	}
	if named {
		// Even a copy that never failed is the one that was meant.
		copies, most = slices.DeleteFunc(copies, func(name string) bool { return !has[name] }), -1
	}
	switch {
	case len(has) < 2:
		return "", nil
	case has[problem.SharedCopy]:
		return problem.SharedCopy, nil
	case slices.Contains(copies, r.Copy):
		return r.Copy, nil
	}
	failures, err := s.failuresByProject(ctx, api.Filter{Source: r.Source, To: r.At}.WithProblem(key), copies)
	var meant string
	for _, name := range copies {
		if n := failures[projectOf(name)]; n > most {
			meant, most = name, n
		}
	}
	return meant, err
}

// failuresByProject counts f's runs in the project of each copy, and those in no such project under the empty name.
func (s *Service) failuresByProject(ctx context.Context, f api.Filter, copies []string) (map[string]int64, error) {
	all, err := s.CountRuns(ctx, f)
	if err != nil {
		return nil, err
	}
	failures := map[string]int64{"": all}
	for _, name := range copies {
		project := projectOf(name)
		if _, counted := failures[project]; counted {
			continue
		}
		if failures[project], err = s.CountRuns(ctx, inProject(f, project)); err != nil {
			return nil, err
		}
		failures[""] -= failures[project]
	}
	return failures, nil
}

func publicationDates(versions []skill.Version) map[string]time.Time {
	dates := map[string]time.Time{}
	for _, v := range versions {
		dates[v.Label] = v.PublishedAt
	}
	return dates
}

// versionDates dates a skill's versions by their publication or, if it has published none, by their first load.
// No caller may change the result.
func (s *Service) versionDates(ctx context.Context, name string, published []skill.Version) (map[string]time.Time, error) {
	dates := publicationDates(published)
	if len(dates) > 0 {
		return dates, nil
	}
	return remember(ctx, s, api.Filter{Skill: name}, "first loads", func() (map[string]time.Time, error) {
		const sql = `SELECT version, min(ts) FROM verdicts FINAL PREWHERE skill = {skill:String} AND loaded AND version != '' GROUP BY version`
		err := s.db.Each(ctx, sql, clickhouse.Params{"skill": name}, func(scan clickhouse.Scan) error {
			var label string
			var first time.Time
			err := scan(&label, &first)
			dates[label] = first
			return err
		})
		orderByNumber(dates)
		return dates, err
	})
}

// fixStart returns the version that has a fix and when the fix began to count, which is zero if the version is not there yet.
// A text that is known only by its hash is never the next version, since it may as well be an old branch's.
func fixStart(r problem.Resolution, dates map[string]time.Time) (version string, from time.Time) {
	at, known := dates[r.Version]
	switch {
	case r.Version == "":
		return "", r.At
	case known || r.Version != problem.NextVersion:
		return r.Version, at
	}
	for _, label := range slices.Sorted(maps.Keys(dates)) {
		if at := dates[label]; at.After(r.After) && (from.IsZero() || at.Before(from)) && !strings.HasPrefix(label, triage.ObservedPrefix) {
			version, from = label, at
		}
	}
	return version, from
}

// restoredAfter returns, by label, when a withdrawal after a time first made a version current again.
func restoredAfter(versions []skill.Version, t time.Time) map[string]time.Time {
	restored, history := map[string]time.Time{}, skill.NewHistory(versions)
	for _, v := range versions {
		if !v.WithdrawnAt.After(t) {
			continue
		}
		if current := history.Current(v.WithdrawnAt); current != nil && current.PublishedAt.Before(v.PublishedAt) {
			if at, again := restored[current.Label]; !again || v.WithdrawnAt.Before(at) {
				restored[current.Label] = v.WithdrawnAt
			}
		}
	}
	return restored
}
