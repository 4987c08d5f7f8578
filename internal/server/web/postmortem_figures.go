package web

import (
	"cmp"
	"context"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/views"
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
	step, err := api.ParseStep(v.Own.Get("step"))
	if err != nil {
		return err
	}
	f, all := v.Filter, v.Filter.AnyOutcome()
	reads := s.reads(ctx)
	need(reads, &to.Changes, with(s.query.Changes, changesOnPage), all)
	need(reads, &to.Distribution, s.query.Distribution, f)
	need(reads, &to.Failures, s.query.BucketsOverTime, f.Failing())
	need(reads, &to.Rates, with(s.query.Rates, step.Drawable(all)), all)
	need(reads, &to.Misses, s.query.Misses, all)
	if f.Skill == "" {
		need(reads, &to.Skills, s.query.Usage, f)
		need(reads, &to.SkillRates, s.query.RatesBySkill, all)
	} else {
		need(reads, &to.VersionsInUse, s.query.VersionsOverTime, f)
		need(reads, &to.VersionRates, with(s.query.RatesByVersion, api.Hour), all)
	}
	for _, version := range s.query.Releases(f.Skill) {
		to.Releases = append(to.Releases, postmortem.Release{Label: version.Label, At: version.PublishedAt})
	}
	return cmp.Or(s.freezeOwnFigures(ctx, v, to), reads.Wait())
}

func (s *Server) freezeOwnFigures(ctx context.Context, v postmortem.View, to *postmortem.Snapshot) error {
	switch v.Kind {
	case postmortem.Compare:
		var c views.Comparisons
		reads := s.reads(ctx)
		s.readComparisons(reads, &c, v.Filter, v.Own)
		err := reads.Wait()
		to.Contrast, to.TwoVersions, to.TwoPeriods = &c.Contrast, c.Versions.Comparison, &c.Periods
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
