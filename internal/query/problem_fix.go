package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// RegressedBy reports whether the runs up to a time show that a resolved problem's fix does not hold.
func (s *Service) RegressedBy(ctx context.Context, key problem.Key, until time.Time) (bool, error) {
	p := s.newProblem(key)
	if p.Resolution == nil {
		return false, nil
	}
	untested := *p.Resolution
	untested.Regression = problem.Regression{}
	p.State, p.Resolution = problem.Resolved, &untested
	err := s.assess(ctx, &p, until)
	return p.State == problem.Regressed, err
}

// TestFix returns a change that brings a problem's record to the state that the runs since its fix give it, or nil if it has that.
func (s *Service) TestFix(ctx context.Context, key problem.Key) (update func(*problem.Record), err error) {
	p := s.newProblem(key)
	stored := p.State
	if p.Resolution != nil {
		err = s.assess(ctx, &p, time.Time{})
	}
	if err != nil || p.State == stored {
		return nil, err
	}
	resolution := *p.Resolution
	if p.State == problem.Regressed {
		if resolution.Regression, err = s.regressionOf(ctx, p); err != nil {
			return nil, err
		}
	}
	return func(r *problem.Record) {
		// Someone may have changed the state meanwhile.
		if r.State == stored && r.Resolution.At.Equal(resolution.At) {
			r.State, r.Resolution = p.State, &resolution
		}
	}, nil
}

// regressionOf returns what to remember of a problem's regression. One that was taken back is the same as before if its own
// runs show it again, as after a dispute is undone.
func (s *Service) regressionOf(ctx context.Context, p api.Problem) (problem.Regression, error) {
	if found := p.Resolution.Regression; !found.At.IsZero() {
		if same, err := s.RegressedBy(ctx, p.Key, cmp.Or(found.Until, found.At)); same || err != nil {
			return found, err
		}
	}
	found := problem.Regression{At: s.Now(), Failures: p.Fix.Since.K}
	// A clock may be some hours ahead, but one run that is dated next year must not make all until then a part of it.
	newest, err := s.runKeys(ctx, api.Filter{Skill: p.Skill, Source: p.Resolution.Source, To: found.At.Add(oneDay)}, nil, 1)
	if len(newest) > 0 {
		found.Until = newest[0].Time.Add(time.Millisecond)
	}
	return found, err
}

// assess fills in a resolved problem's Fix, from the runs up to a time if that is not zero, and the state that follows.
func (s *Service) assess(ctx context.Context, p *api.Problem, until time.Time) (err error) {
	p.Fix, err = s.weighFix(ctx, p.Key, *p.Resolution, until)
	if err != nil {
		return fmt.Errorf("test the fix of %s: %w", p.Title, err)
	}
	found := p.Resolution.Regression
	stands := p.Fix.Result == stats.NoBetter
	if !stands && !found.At.IsZero() {
		then, err := s.weighFix(ctx, p.Key, *p.Resolution, cmp.Or(found.Until, found.At))
		if err != nil {
			return fmt.Errorf("test the regression of %s: %w", p.Title, err)
		}
		// If some of its failures have been disputed or judged anew, the rest may still show it.
		stands = p.State == problem.Regressed && then.Since.K >= found.Failures || then.Result == stats.NoBetter
	}
	p.State = problem.Resolved
	if stands {
		p.State, p.Fix.Result, p.Fix.RunsNeeded = problem.Regressed, stats.NoBetter, 0
	}
	return nil
}

func (s *Service) weighFix(ctx context.Context, key problem.Key, r problem.Resolution, until time.Time) (*api.Fix, error) {
	project, versions, err := s.fixedCopy(ctx, key, r)
	if err != nil {
		return nil, err
	}
	all := api.Filter{Skill: key.Skill, Source: r.Source, To: until}
	own := inProject(all, project)
	if project != "" && project == projectOf(r.Copy) {
		r.Ahead = r.AheadInCopy
	}
	fix, err := s.tryFix(ctx, key, r, versions, own)
	rolledBack := func(v skill.Version) bool { return v.PublishedAt.After(fix.From) && v.Withdrawn(r.At) }
	if err == nil && fix.Version != "" && !fix.From.IsZero() &&
		(fix.Before.K == 0 || key.Bucket == triage.NeverLoaded && slices.ContainsFunc(versions, rolledBack)) {
		// Every failure came in that version or later, or its misses cannot be told from those of a later one that was
		// withdrawn. So only the moment of the claim can part before from since.
		r.Version = ""
		fix, err = s.tryFix(ctx, key, r, versions, own)
	}
	if err != nil || project == "" {
		return fix, err
	}
	everywhere, allErr := s.CountRuns(ctx, all.Between(r.At, until).WithProblem(key))
	there, err := s.CountRuns(ctx, own.Between(r.At, until).WithProblem(key))
	fix.Project, fix.Elsewhere = project, max(0, everywhere-there)
	return fix, cmp.Or(allErr, err)
}

// tryFix tests a fix by f's runs.
func (s *Service) tryFix(ctx context.Context, key problem.Key, r problem.Resolution, versions []skill.Version, f api.Filter) (_ *api.Fix, err error) {
	trial := fixTrial{key: key, withdrawn: map[string]bool{}, restored: restoredAfter(versions, r.At)}
	if r.Version != "" {
		trial.dates, err = s.versionDates(ctx, key.Skill, versions)
		if err != nil {
			return nil, err
		}
	}
	trial.Version, trial.From = fixStart(r, trial.dates)
	for _, v := range versions {
		trial.withdrawn[v.Label] = v.Label != trial.Version && v.Withdrawn(r.At)
	}
	if key.IsOldText() && !trial.From.IsZero() {
		// Publishing is what makes a text old, and no fix for that.
		trial.From = laterOf(trial.From, r.At)
	}
	if trial.From.Equal(r.At) {
		trial.ahead = r.Ahead
	}
	// The latest runs count by the hour, or a relapse would hide among the good runs of its day.
	lately := laterOf(trial.From, cmp.Or(f.To, s.Now()).Truncate(oneDay).Add(-oneDay))
	starts := trial.periodStarts(lately)
	for i, from := range starts {
		part, step := f.Between(from, f.To), api.Day
		if i+1 < len(starts) {
			part = f.Within(from, starts[i+1])
		}
		if !from.Before(lately) {
			step = api.Hour
		}
		c, err := s.verdictCounts(ctx, part, step)
		if err != nil {
			return nil, err
		}
		trial.add(c, from)
	}
	return trial.conclude(), nil
}

// periodStarts returns, in order, the times from which runs count differently. The first is zero.
func (t *fixTrial) periodStarts(lately time.Time) []time.Time {
	if t.From.IsZero() {
		return []time.Time{{}}
	}
	starts := []time.Time{{}, t.From, lately}
	for _, at := range t.restored {
		starts = append(starts, laterOf(at, t.From))
	}
	slices.SortFunc(starts, time.Time.Compare)
	return slices.CompactFunc(starts, time.Time.Equal)
}
