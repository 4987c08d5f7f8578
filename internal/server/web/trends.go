package web

import (
	"cmp"
	"context"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

const (
	changesOnPage  = 30
	defaultChanges = 200
	maxChanges     = 1000
)

func (s *Server) mountTrends(pages fiber.Router, api apiRouter) {
	pages.Get("/rates", s.ratesPage)
	pages.Get("/changes", s.changesPage)
	pages.Get("/compare", s.comparePage)
	api.Get("/rates", s.ratesJSON, filters, "step")
	api.Get("/rates/versions", s.versionRatesJSON, filters)
	api.Get("/rates/misses", s.missesJSON, filters)
	api.Get("/changes", s.changesJSON, filters, "limit")
	api.Get("/compare/traits", s.contrastJSON, filters)
	api.Get("/compare/versions", s.compareVersionsJSON, filters, "a", "b")
	api.Get("/compare/periods", s.comparePeriodsJSON, filters, "a_from", "a_to", "b_from", "b_to")
}

func (s *Server) ratesPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	step, err := query.ParseStep(c.Query("step"))
	if err != nil {
		return err
	}
	report, err := s.rateReport(c.UserContext(), f, step)
	if err != nil {
		return err
	}
	return render(c, views.RatesPage(s.page(c, "Rates"), f, s.choices(c, f), report))
}

func (s *Server) rateReport(ctx context.Context, f query.Filter, step query.Step) (views.RateReport, error) {
	f = f.AnyOutcome()
	var r views.RateReport
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { r.Series, err = s.query.Rates(ctx, f, step.Drawable(f)); return err })
	group.Go(func() (err error) { r.Misses, err = s.query.Misses(ctx, f); return err })
	if f.Skill == "" {
		group.Go(func() (err error) { r.Skills, err = s.query.RatesBySkill(ctx, f); return err })
	} else {
		r.Releases = s.store.Catalog().Skill(f.Skill).History.Versions()
		group.Go(func() (err error) { r.Versions, err = s.query.RatesByVersion(ctx, f, query.Day); return err })
		group.Go(func() (err error) { r.Changes, err = s.query.Changes(ctx, f, changesOnPage); return err })
	}
	err := group.Wait()
	return r, err
}

func (s *Server) changesPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	list, err := s.changeList(c.UserContext(), f)
	if err != nil {
		return err
	}
	return render(c, views.ChangesPage(s.page(c, "Changes"), f, s.choices(c, f), list))
}

func (s *Server) changeList(ctx context.Context, f query.Filter) (views.ChangeList, error) {
	var list views.ChangeList
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { list.Changes, err = s.query.Changes(ctx, f, changesOnPage+1); return err })
	group.Go(func() (err error) { list.Series, err = s.query.RatesBySkill(ctx, f.AnyOutcome()); return err })
	err := group.Wait()
	if list.Cut = len(list.Changes) > changesOnPage; list.Cut {
		list.Changes = list.Changes[:changesOnPage]
	}
	list.Releases = map[string][]skill.Version{}
	for _, c := range list.Changes {
		list.Releases[c.Skill] = s.store.Catalog().Skill(c.Skill).History.Versions()
	}
	return list, err
}

func (s *Server) ratesJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	step, err := query.ParseStep(c.Query("step"))
	if err != nil {
		return err
	}
	series, err := s.query.Rates(c.UserContext(), f, cmp.Or(step, query.Day))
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
	versions, err := s.query.RatesByVersion(c.UserContext(), f, query.Hour)
	if err != nil {
		return err
	}
	return c.JSON(fiber.Map{"versions": versions})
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

type changeReply struct {
	query.Change
	Summary string `json:"summary"`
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
	replies := []changeReply{}
	for _, change := range changes[:min(limit, len(changes))] {
		replies = append(replies, changeReply{change, views.ChangeSentence(change)})
	}
	return c.JSON(fiber.Map{"changes": replies, "more": len(changes) > limit})
}
