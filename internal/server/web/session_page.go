package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) sessionPage(c *fiber.Ctx) error {
	id, f, err := runParams(c)
	if err != nil {
		return err
	}
	session, err := s.query.Session(c.UserContext(), id, c.QueryInt("first"))
	if err != nil {
		return err
	}
	return render(c, views.Session(s.page(c, "Session "+id), session, f.Location()))
}
