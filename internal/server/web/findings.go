package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) listFindings(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	found, err := s.query.Findings(c.UserContext(), f)
	if err != nil {
		return err
	}
	if f.From.IsZero() && f.To.IsZero() {
		// A page that is given no time would show less.
		f = f.Last(api.AllTime)
	}
	reply := api.FindingsReply{Findings: found, List: []api.FindingReply{}}
	for _, d := range found.List {
		reply.List = append(reply.List, api.FindingReply{Finding: d, Sentence: views.FindingSentence(d), URL: views.FindingURL(f, d)})
	}
	return c.JSON(reply)
}
