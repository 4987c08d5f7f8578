package web

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountSources(r router) {
	r.Get(api.SourcesPage, s.sourcesPage)
	r.Get(api.SourcesRoute, s.getSources)
}

func (s *Server) sourcesPage(c *fiber.Ctx) error {
	senders, err := s.senders(c.UserContext())
	if err != nil {
		return err
	}
	return render(c, views.Sources(s.page(c, "Sources"), senders, s.refused.list(), recipes(), s.sample))
}

func (s *Server) getSources(c *fiber.Ctx) error {
	senders, err := s.senders(c.UserContext())
	if err != nil {
		return err
	}
	return c.JSON(api.SourcesReply{Sources: senders, Refused: s.refused.list()})
}

// senders returns the runtimes that have sent something, with advice on what their runs lack.
func (s *Server) senders(ctx context.Context) ([]*api.Runtime, error) {
	senders, err := s.query.Runtimes(ctx)
	for _, sender := range senders {
		for i, gap := range sender.Gaps {
			sender.Gaps[i].Fix = runtimes.Advice(sender.Name, gap.Field)
		}
	}
	return senders, err
}

func recipes() (recipes []views.Recipe) {
	for _, r := range runtimes.All() {
		if r.Logs != nil {
			recipes = append(recipes, views.Recipe{Title: r.Title, Note: r.Recipe, Unrecorded: r.Unrecorded, Logs: r.UsualLogs()})
		}
	}
	return recipes
}
