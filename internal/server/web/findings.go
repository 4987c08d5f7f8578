package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

type findingsReply struct {
	query.Findings
	// List takes the place of the embedded one.
	List []findingReply `json:"findings"`
}

type findingReply struct {
	query.Finding
	Sentence string `json:"sentence"`
	// URL is the path of the page with the evidence.
	URL string `json:"url"`
}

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
		f = f.Last(query.AllTime)
	}
	reply := findingsReply{found, []findingReply{}}
	for _, d := range found.List {
		reply.List = append(reply.List, findingReply{d, views.FindingSentence(d), views.FindingURL(f, d)})
	}
	return c.JSON(reply)
}
