package web

import (
	"cmp"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/views"
)

const (
	changesOnPage  = 30
	defaultChanges = 200
	maxChanges     = 1000
)

func (s *Server) mountTrends(r router) {
	r.Get(api.RatesPage, s.ratesPage)
	r.Get(api.ChangesPage, s.changesPage)
	r.Get(api.ComparePage, s.comparePage)
	r.Get(api.RatesRoute, s.ratesJSON, filters, "step")
	r.Get(api.VersionRatesRoute, s.versionRatesJSON, filters)
	r.Get(api.MissesRoute, s.missesJSON, filters)
	r.Get(api.ChangesRoute, s.changesJSON, filters, "limit")
	r.Get(api.CompareTraitsRoute, s.contrastJSON, filters)
	r.Get(api.CompareVersionsRoute, s.compareVersionsJSON, filters, "a", "b")
	r.Get(api.ComparePeriodsRoute, s.comparePeriodsJSON, filters, "a_from", "a_to", "b_from", "b_to")
}

func (s *Server) ratesPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	step, err := api.ParseStep(c.Query("step"))
	if err != nil {
		return err
	}
	var choices api.Choices
	var r views.RateReport
	all, reads := f.AnyOutcome(), s.reads(c.UserContext())
	reads.choices(&choices, f)
	need(reads, &r.Series, with(s.query.Rates, step.Drawable(all)), all)
	need(reads, &r.Misses, s.query.Misses, all)
	if f.Skill == "" {
		need(reads, &r.Skills, s.query.RatesBySkill, all)
	} else {
		r.Releases = s.query.Releases(f.Skill)
		need(reads, &r.Versions, with(s.query.RatesByVersion, api.Day), all)
		need(reads, &r.Changes, with(s.query.Changes, changesOnPage), all)
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.RatesPage(s.page(c, "Rates"), f, choices, r))
}

func (s *Server) changesPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	var choices api.Choices
	list, reads := views.ChangeList{Releases: map[string][]skill.Version{}}, s.reads(c.UserContext())
	reads.choices(&choices, f)
	need(reads, &list.Changes, with(s.query.Changes, changesOnPage+1), f)
	need(reads, &list.Series, s.query.RatesBySkill, f.AnyOutcome())
	if err := reads.Wait(); err != nil {
		return err
	}
	list.Changes, list.Cut = list.Changes[:min(len(list.Changes), changesOnPage)], len(list.Changes) > changesOnPage
	for _, change := range list.Changes {
		list.Releases[change.Skill] = s.query.Releases(change.Skill)
	}
	return render(c, views.ChangesPage(s.page(c, "Changes"), f, choices, list))
}

func (s *Server) ratesJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	step, err := api.ParseStep(c.Query("step"))
	if err != nil {
		return err
	}
	series, err := s.query.Rates(c.UserContext(), f, cmp.Or(step, api.Day))
	if err != nil {
		return err
	}
	return c.JSON(series)
}

func (s *Server) versionRatesJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	if f.Skill == "" {
		return errNoSkill()
	}
	versions, err := s.query.RatesByVersion(c.UserContext(), f, api.Hour)
	if err != nil {
		return err
	}
	return c.JSON(api.VersionRatesReply{Versions: versions})
}

func errNoSkill() error {
	return badRequest("parameter skill: name the skill whose versions are meant")
}

func (s *Server) missesJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	misses, err := s.query.Misses(c.UserContext(), f)
	if err != nil {
		return err
	}
	return c.JSON(misses)
}

func (s *Server) changesJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	limit, err := strconv.Atoi(c.Query("limit", strconv.Itoa(defaultChanges)))
	if err != nil || limit < 1 || limit > maxChanges {
		return badRequest("parameter limit: want a number from 1 to %d", maxChanges)
	}
	changes, err := s.query.Changes(c.UserContext(), f, limit+1)
	if err != nil {
		return err
	}
	replies := []api.ChangeReply{}
	for _, change := range changes[:min(limit, len(changes))] {
		replies = append(replies, api.ChangeReply{Change: change, Summary: change.Sentence()})
	}
	return c.JSON(api.ChangesReply{Changes: replies, More: len(changes) > limit})
}
