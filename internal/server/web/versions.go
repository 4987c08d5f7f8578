package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

// workerAttribute is what old versions are traced to, unless the parameter by names another attribute.
const workerAttribute = "worker"

func (s *Server) mountVersions(pages fiber.Router, api apiRouter) {
	pages.Get("/skills/:skill/versions", s.versionsPage)
	pages.Get("/skills/:skill/diff", s.diffPage)
	api.Get("/skills/:skill/versions", s.getVersions, filters)
	api.Get("/skills/:skill/holdouts", s.getHoldouts, filters, "by")
}

func (s *Server) versionsPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	choices := s.choices(c, f)
	data, err := s.versionsData(c, f, choices, c.Query("by"))
	if err != nil {
		return err
	}
	return render(c, views.VersionsPage(s.page(c, "Versions of "+f.Skill), f, choices, data))
}

func (s *Server) versionsData(c *fiber.Ctx, f query.Filter, choices query.Choices, by string) (d views.VersionsData, err error) {
	for _, attribute := range choices.Attributes {
		d.Attributes = append(d.Attributes, attribute.Name)
	}
	if by == "" && len(d.Attributes) > 0 && !slices.Contains(d.Attributes, workerAttribute) {
		by = d.Attributes[0]
	}
	p := s.panels(c)
	fetch(p, &d.Adoption, s.query.VersionsOverTime, f)
	fetch(p, &d.Holdouts, func(ctx context.Context, f query.Filter) (query.Holdouts, error) {
		return s.query.Holdouts(ctx, f, cmp.Or(by, workerAttribute))
	}, f.AnyOutcome().WithVersion(""))
	d.History, err = s.query.Versions(p.ctx, f.AnyOutcome().WithVersion(""))
	p.Wait()
	return d, err
}

func (s *Server) diffPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	d, err := s.query.DiffVersions(c.UserContext(), f.Skill, c.Query("a"), c.Query("b"))
	if err != nil {
		return err
	}
	return render(c, views.VersionDiffPage(s.page(c, f.Skill+" "+d.After.Ref), f, d))
}

func (s *Server) getVersions(c *fiber.Ctx) error {
	f, err := s.skillAPIFilter(c)
	if err != nil {
		return err
	}
	history, err := s.query.Versions(c.UserContext(), f)
	if err != nil {
		return err
	}
	return c.JSON(history)
}

func (s *Server) getHoldouts(c *fiber.Ctx) error {
	f, err := s.skillAPIFilter(c)
	if err != nil {
		return err
	}
	holdouts, err := s.query.Holdouts(c.UserContext(), f, c.Query("by", workerAttribute))
	if err != nil {
		return err
	}
	return c.JSON(holdouts)
}

// skillAPIFilter is apiFilter for the skill in the path.
func (s *Server) skillAPIFilter(c *fiber.Ctx) (query.Filter, error) {
	f, err := parseFilter(c)
	if err != nil {
		return f, err
	}
	if f.Skill, err = skillParam(c); err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f)
}
