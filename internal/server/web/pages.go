package web

import (
	"context"
	"errors"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

const (
	changesShown = 3
	latestShown  = 6
)

func (s *Server) mountPages(pages fiber.Router, api apiRouter) {
	pages.Get("/", s.overviewPage)
	pages.Get("/skills/:skill", s.skillPage)
	pages.Get("/runs", s.runsPage)
	pages.Get("/runs.csv", s.runsCSV)
	api.Get("/runs", s.listRuns, filters, "limit", "cursor")
	api.Get("/findings", s.listFindings, filters)
	api.Get("/buckets", s.countBuckets, filters)
}

func (s *Server) overviewPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	d, p := views.OverviewData{Filter: f}, s.panels(c)
	fetch(p, &d.Drops, func(ctx context.Context, f query.Filter) ([]query.Change, error) {
		return s.query.Drops(ctx, f, changesShown)
	}, f)
	fetch(p, &d.Findings, s.query.Findings, f)
	fetch(p, &d.Skills, s.query.Usage, f)
	fetch(p, &d.SkillRates, s.query.RatesBySkill, f.AnyOutcome())
	fetch(p, &d.Rates, s.ratesOverTime, f.AnyOutcome())
	fetch(p, &d.Misses, s.query.Misses, f.AnyOutcome())
	fetch(p, &d.VersionRates, s.query.LatestVersionRates, f.AnyOutcome())
	fetch(p, &d.Distribution, s.query.Distribution, f)
	fetch(p, &d.Failures, s.query.BucketsOverTime, f.Failing())
	d.Choices = s.choices(c, f)
	p.Wait()
	return render(c, views.Overview(s.page(c, "Overview"), d))
}

func (s *Server) ratesOverTime(ctx context.Context, f query.Filter) (query.Series, error) {
	return s.query.Rates(ctx, f, query.AutoStep)
}

func (s *Server) skillPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	known := s.store.Catalog().Skill(f.Skill)
	d, p := views.SkillData{Filter: f, Releases: known.History.Versions()}, s.panels(c)
	fetch(p, &d.Changes, func(ctx context.Context, f query.Filter) ([]query.Change, error) {
		return s.query.Changes(ctx, f, changesShown)
	}, f)
	fetch(p, &d.Usage, s.query.SkillUsage, f)
	fetch(p, &d.Distribution, s.query.Distribution, f)
	fetch(p, &d.Rates, s.ratesOverTime, f.AnyOutcome())
	fetch(p, &d.Misses, s.query.Misses, f.AnyOutcome())
	fetch(p, &d.VersionRates, func(ctx context.Context, f query.Filter) ([]query.VersionRates, error) {
		return s.query.RatesByVersion(ctx, f, query.Day)
	}, f.AnyOutcome())
	fetch(p, &d.Failures, s.query.BucketsOverTime, f.Failing())
	fetch(p, &d.VersionsInUse, s.query.VersionsOverTime, f)
	fetch(p, &d.Latest, s.latestRuns, f.Failing())
	fetch(p, &d.Rules, s.query.RuleTallies, f.AnyOutcome())
	d.Choices = s.choices(c, f)
	p.Wait()
	if errors.Is(d.Usage.Err, query.ErrNotFound) {
		return d.Usage.Err
	}
	if d.Latest.Err == nil && len(d.Latest.Value.Runs) == 0 {
		fetch(p, &d.Latest, s.latestRuns, f)
		p.Wait()
	}
	return render(c, views.Skill(s.page(c, f.Skill), d))
}

func (s *Server) latestRuns(ctx context.Context, f query.Filter) (query.RunList, error) {
	return s.query.Runs(ctx, f, "", latestShown)
}
