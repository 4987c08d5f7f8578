package web

import (
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/views"
)

const (
	runsPerPage     = 50
	defaultAPILimit = 100
	maxAPILimit     = 1000
)

func (s *Server) runsPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	d, p := views.RunsData{Filter: f, ExportLimit: maxExportedRuns}, s.panels(c)
	cursor := c.Query("cursor")
	p.Go(func() { d.List, err = s.query.Runs(p.ctx, f, cursor, runsPerPage) })
	fetch(p, &d.Count, s.query.CountRuns, f)
	d.Choices = s.choices(c, f)
	if p.Wait(); err != nil {
		return err
	}
	return render(c, views.Runs(s.page(c, "Runs"), d))
}

func (s *Server) listRuns(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	limit, err := strconv.Atoi(c.Query("limit", strconv.Itoa(defaultAPILimit)))
	if err != nil || limit < 1 || limit > maxAPILimit {
		return badRequest("parameter limit: want a whole number from 1 to %d", maxAPILimit)
	}
	list, err := s.query.Runs(c.UserContext(), f, c.Query("cursor"), limit)
	if err != nil {
		return err
	}
	return c.JSON(list)
}

type bucketsReply struct {
	Buckets map[triage.Bucket]int64 `json:"buckets"`
	// Causes has only the buckets and causes that occur.
	Causes map[triage.Bucket]map[cause.Cause]int64 `json:"causes"`
}

func (s *Server) countBuckets(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	distribution, err := s.query.Distribution(c.UserContext(), f)
	if err != nil {
		return err
	}
	reply := bucketsReply{map[triage.Bucket]int64{}, map[triage.Bucket]map[cause.Cause]int64{}}
	for _, b := range distribution {
		reply.Buckets[b.Bucket] = b.Count
		causes := map[cause.Cause]int64{}
		for _, cause := range b.Causes {
			causes[cause.Cause] += cause.Count
			reply.Causes[b.Bucket] = causes
		}
	}
	return c.JSON(reply)
}
