package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountSources(pages, api fiber.Router) {
	pages.Get("/sources", s.sourcesPage)
	api.Get("/sources", s.getSources)
}

func (s *Server) sourcesPage(c *fiber.Ctx) error {
	runtimes, err := s.query.Runtimes(c.UserContext())
	if err != nil {
		return err
	}
	return render(c, views.Sources(s.page(c, "Sources"), runtimes, s.sample))
}

func (s *Server) getSources(c *fiber.Ctx) error {
	runtimes, err := s.query.Runtimes(c.UserContext())
	if err != nil {
		return err
	}
	return c.JSON(struct {
		Sources []*query.Runtime `json:"sources"`
	}{runtimes})
}
