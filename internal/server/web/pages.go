package web

import (
	"errors"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

const (
	changesShown = 3
	latestShown  = 6
)

func (s *Server) mountPages(r router) {
	r.Get(api.OverviewPage, s.overviewPage)
	r.Get(api.SkillPage, s.skillPage)
	r.Get(api.RunsPage, s.runsPage)
	r.Get(api.RunsCSV, s.runsCSV)
	r.Get(api.RunsRoute, s.listRuns, filters, "limit", "cursor")
	r.Get(api.FindingsRoute, s.listFindings, filters)
	r.Get(api.BucketsRoute, s.countBuckets, filters)
}

func (s *Server) overviewPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	d, reads := views.OverviewData{Filter: f}, s.reads(c.UserContext())
	panel(reads, &d.Problems, s.query.Problems, f)
	panel(reads, &d.Drops, with(s.query.Drops, changesShown), f)
	panel(reads, &d.Findings, s.query.Findings, f)
	panel(reads, &d.Skills, s.query.Usage, f)
	panel(reads, &d.SkillRates, s.query.RatesBySkill, f.AnyOutcome())
	panel(reads, &d.Rates, with(s.query.Rates, api.AutoStep), f.AnyOutcome())
	panel(reads, &d.Misses, s.query.Misses, f.AnyOutcome())
	panel(reads, &d.VersionRates, s.query.LatestVersionRates, f.AnyOutcome())
	panel(reads, &d.Distribution, s.query.Distribution, f)
	panel(reads, &d.Failures, s.query.BucketsOverTime, f.Failing())
	reads.choices(&d.Choices, f)
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.Overview(s.page(c, "Overview"), d))
}

func (s *Server) skillPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	d, reads := views.SkillData{Filter: f, Releases: s.query.Releases(f.Skill)}, s.reads(c.UserContext())
	panel(reads, &d.Problems, s.query.Problems, f)
	panel(reads, &d.Changes, with(s.query.NotableChanges, changesShown), f)
	panel(reads, &d.Usage, s.query.SkillUsage, f)
	panel(reads, &d.Distribution, s.query.Distribution, f)
	panel(reads, &d.Rates, with(s.query.Rates, api.AutoStep), f.AnyOutcome())
	panel(reads, &d.Misses, s.query.Misses, f.AnyOutcome())
	panel(reads, &d.VersionRates, with(s.query.RatesByVersion, api.Day), f.AnyOutcome())
	panel(reads, &d.Failures, s.query.BucketsOverTime, f.Failing())
	panel(reads, &d.VersionsInUse, s.query.VersionsOverTime, f)
	panel(reads, &d.Latest, with(s.query.LatestRuns, latestShown), f.Failing())
	panel(reads, &d.Rules, s.query.RuleTallies, f.AnyOutcome())
	reads.choices(&d.Choices, f)
	if err := reads.Wait(); err != nil {
		return err
	}
	if errors.Is(d.Usage.Err, query.ErrNotFound) {
		return d.Usage.Err
	}
	if d.Latest.Err == nil && len(d.Latest.Value.Runs) == 0 {
		panel(reads, &d.Latest, with(s.query.LatestRuns, latestShown), f)
		if err := reads.Wait(); err != nil {
			return err
		}
	}
	return render(c, views.Skill(s.page(c, f.Skill), d))
}
