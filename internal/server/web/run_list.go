package web

import (
	"context"
	"errors"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/query"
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
	d, reads := views.RunsData{Filter: f, ExportLimit: maxExportedRuns}, s.reads(c.UserContext())
	cursor := c.Query("cursor")
	need(reads, &d.List, func(ctx context.Context, f api.Filter) (api.RunList, error) {
		return s.query.Runs(ctx, f, cursor, runsPerPage)
	}, f)
	if f.Search == "" {
		panel(reads, &d.Count, s.query.CountRuns, f)
	} else {
		// A search stops at a page, and to count its runs would read the whole range.
		need(reads, &d.Named, s.runNamed, f)
	}
	reads.choices(&d.Choices, f)
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.Runs(s.page(c, "Runs"), d))
}

// runNamed returns the run whose id is the text of f's search, whatever else f asks, or nil.
func (s *Server) runNamed(ctx context.Context, f api.Filter) (*api.JudgedRun, error) {
	r, err := s.query.Run(ctx, f.Search)
	if errors.Is(err, query.ErrNotFound) {
		return nil, nil
	}
	return &r, err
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

func (s *Server) countBuckets(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	distribution, err := s.query.Distribution(c.UserContext(), f)
	if err != nil {
		return err
	}
	reply := api.BucketsReply{Buckets: map[triage.Bucket]int64{}, Causes: map[triage.Bucket]map[cause.Cause]int64{}}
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
