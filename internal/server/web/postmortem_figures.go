package web

import (
	"cmp"
	"context"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/server/postmortem"
)

// resolveView reads a page's address and gives it the filter that the page itself would use, with a fixed range.
// A run's page has no range, so it stands for its skill in the period around the run.
func (s *Server) resolveView(ctx context.Context, address string) (postmortem.View, error) {
	v, err := postmortem.ParseView(address)
	if err != nil {
		return v, err
	}
	if v.Kind == postmortem.Run {
		err = s.surroundRun(ctx, &v)
	} else {
		v.Filter, err = s.query.Resolve(ctx, v.Filter.OrDefaultRange())
	}
	v.Filter = v.Filter.Absolute()
	return v, err
}

func (s *Server) surroundRun(ctx context.Context, v *postmortem.View) error {
	r, err := s.query.Run(ctx, v.RunID)
	if err != nil {
		return err
	}
	f, err := s.query.Around(ctx, r)
	if lead := r.Lead(v.Filter.Skill); lead != nil {
		f.Skill = lead.Skill
	}
	f.Zone, v.Filter = v.Filter.Zone, f
	return err
}

// freezeFigures fills in the figures that every postmortem has, and those that the view adds. A page may do without a
// panel, but a record may not, so any failure is the whole one's.
func (s *Server) freezeFigures(ctx context.Context, v postmortem.View, to *postmortem.Snapshot) error {
	step, err := query.ParseStep(v.Own.Get("step"))
	if err != nil {
		return err
	}
	f, all := v.Filter, v.Filter.AnyOutcome()
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { to.Changes, err = s.query.Changes(ctx, all, changesOnPage); return err })
	group.Go(func() (err error) { to.Distribution, err = s.query.Distribution(ctx, f); return err })
	group.Go(func() (err error) { to.Failures, err = s.query.BucketsOverTime(ctx, f.Failing()); return err })
	group.Go(func() (err error) { to.Rates, err = s.query.Rates(ctx, all, step.Drawable(all)); return err })
	group.Go(func() (err error) { to.Misses, err = s.query.Misses(ctx, all); return err })
	group.Go(func() error { return s.freezeOwnFigures(ctx, v, to) })
	if f.Skill == "" {
		group.Go(func() (err error) { to.Skills, err = s.query.Usage(ctx, f); return err })
		group.Go(func() (err error) { to.SkillRates, err = s.query.RatesBySkill(ctx, all); return err })
		return group.Wait()
	}
	group.Go(func() (err error) { to.VersionsInUse, err = s.query.VersionsOverTime(ctx, f); return err })
	group.Go(func() (err error) { to.VersionRates, err = s.query.RatesByVersion(ctx, all, query.Hour); return err })
	for _, version := range s.store.Catalog().Skill(f.Skill).History.Versions() {
		to.Releases = append(to.Releases, postmortem.Release{Label: version.Label, At: version.PublishedAt})
	}
	return group.Wait()
}

func (s *Server) freezeOwnFigures(ctx context.Context, v postmortem.View, to *postmortem.Snapshot) error {
	switch v.Kind {
	case postmortem.Compare:
		c, err := s.comparisons(ctx, v.Filter, v.Own)
		to.Contrast, to.TwoVersions, to.TwoPeriods = &c.Contrast, c.Versions, &c.Periods
		return err
	case postmortem.Versions:
		holdouts, err := s.query.Holdouts(ctx, v.Filter.AnyOutcome().WithVersion(""), cmp.Or(v.Own.Get("by"), workerAttribute))
		to.Holdouts = &holdouts
		return err
	case postmortem.Run:
		r, err := s.query.Run(ctx, v.RunID)
		to.Edit = postmortem.EditMissed(r.Lead(v.Filter.Skill))
		return err
	case postmortem.Diff:
		d, err := s.query.DiffVersions(ctx, v.Filter.Skill, v.Own.Get("a"), v.Own.Get("b"))
		to.Edit = postmortem.EditOf(d)
		return err
	}
	return nil
}
