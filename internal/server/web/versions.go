package web

import (
	"cmp"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/views"
)

// workerAttribute is what old versions are traced to, unless the parameter by names another attribute.
const workerAttribute = "worker"

func (s *Server) mountVersions(r router) {
	r.Get(api.VersionsPage, s.versionsPage)
	r.Get(api.DiffPage, s.diffPage)
	r.Get(api.VersionsRoute, s.getVersions, filters)
	r.Get(api.HoldoutsRoute, s.getHoldouts, filters, "by")
}

func (s *Server) versionsPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	var choices api.Choices
	var d views.VersionsData
	all, reads := f.AnyOutcome().WithVersion(""), s.reads(c.UserContext())
	reads.choices(&choices, f)
	panel(reads, &d.Adoption, s.query.VersionsOverTime, f)
	need(reads, &d.History, s.query.Versions, all)
	if err := reads.Wait(); err != nil {
		return err
	}
	for _, attribute := range choices.Attributes {
		d.Attributes = append(d.Attributes, attribute.Name)
	}
	by := c.Query("by")
	if by == "" && len(d.Attributes) > 0 && !slices.Contains(d.Attributes, workerAttribute) {
		by = d.Attributes[0]
	}
	panel(reads, &d.Holdouts, with(s.query.Holdouts, cmp.Or(by, workerAttribute)), all)
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.VersionsPage(s.page(c, "Versions of "+f.Skill), f, choices, d))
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
func (s *Server) skillAPIFilter(c *fiber.Ctx) (api.Filter, error) {
	f, err := parseFilter(c)
	if err != nil {
		return f, err
	}
	f.Skill, err = skillParam(c)
	if err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f)
}
