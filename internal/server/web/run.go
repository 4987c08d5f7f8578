package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountRun(r router) {
	r.Get(api.RunRoute, s.runJSON)
	r.Get(api.SessionPage, s.sessionPage)
	r.Get(api.RunPage, s.runPage)
	r.Get(api.CallPage, s.callPage)
	r.Get(api.SimilarPage, s.similarPage)
	r.Post(api.MarkForm, s.markRun)
	r.Post(api.UnmarkForm, s.unmarkRun)
	r.Post(api.DeleteRunForm, s.deleteRunForm)
}

// runParams reads which run is meant, and the only two filters that bear on one: the skill to lead with, and the time zone.
func runParams(c *fiber.Ctx) (string, api.Filter, error) {
	id, err := pathParam(c, "id")
	if err != nil {
		return "", api.Filter{}, err
	}
	return id, lenientFilter(c, url.Values{"skill": {c.Query("skill")}, "tz": {c.Query("tz")}}), nil
}

func (s *Server) runView(c *fiber.Ctx) (views.RunView, error) {
	id, f, err := runParams(c)
	if err != nil {
		return views.RunView{}, err
	}
	r, err := s.query.Run(c.UserContext(), id)
	return views.RunView{JudgedRun: r, Lead: r.Lead(f.Skill), Zone: f.Location()}, err
}

func (s *Server) runPage(c *fiber.Ctx) error { return s.renderRun(c, views.MarkForm{}) }

func (s *Server) renderRun(c *fiber.Ctx, form views.MarkForm) error {
	r, err := s.runView(c)
	if err != nil {
		return err
	}
	r.Form = form
	r.FirstCall = max(c.QueryInt("first"), 0)
	reads := s.reads(c.UserContext())
	var f api.Filter
	panel(reads, &r.Alike, func(ctx context.Context, _ api.Filter) (api.Alike, error) {
		return s.query.Alike(ctx, r.JudgedRun, r.Lead)
	}, f)
	panel(reads, &r.Registry, func(ctx context.Context, _ api.Filter) ([]hub.Check, error) {
		return s.query.RegistryChecks(ctx, r.Run)
	}, f)
	if r.Lead != nil {
		panel(reads, &r.Texts, func(ctx context.Context, _ api.Filter) (api.Texts, error) {
			return s.query.Texts(ctx, r.JudgedRun, r.Lead)
		}, f)
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	if r.Lead != nil {
		r.Marked = r.MarkedText(r.Lead, cmp.Or(r.Texts.Value.Had, r.Texts.Value.Current))
	}
	return render(c, views.RunPage(s.page(c, "Run "+r.Run.ID), r))
}

func (s *Server) callPage(c *fiber.Ctx) error {
	r, err := s.runView(c)
	if err != nil {
		return err
	}
	place, err := strconv.Atoi(c.Query("place"))
	if err != nil || place < 0 || place >= len(r.Run.Calls) {
		return fmt.Errorf("call at place %.16q of run %q: %w", c.Query("place"), r.Run.ID, query.ErrNotFound)
	}
	return render(c, views.CallPage(s.page(c, "Run "+r.Run.ID), r, place), "call")
}

func (s *Server) similarPage(c *fiber.Ctx) error {
	r, err := s.runView(c)
	if err != nil {
		return err
	}
	if r.Lead == nil {
		return fiber.NewError(http.StatusNotFound, "This run has no verdict, so there is no skill to compare it on.")
	}
	ctx, view := c.UserContext(), views.SimilarView{This: r}
	view.Matches, err = s.query.Similar(ctx, r.JudgedRun, r.Lead)
	if err != nil {
		return err
	}
	good, err := s.runToCompare(c, view.Matches)
	if err != nil {
		return err
	}
	if good.Run != nil {
		view.Good = views.RunView{JudgedRun: good, Lead: good.Verdict(r.Lead.Skill), Zone: r.Zone}
		if view.Good.Lead == nil || !api.WentRight(view.Good.Lead) {
			return fiber.NewError(http.StatusNotFound, fmt.Sprintf("Run %q is not one in which %s went right.", good.Run.ID, r.Lead.Skill))
		}
		for _, side := range []*views.RunView{&view.This, &view.Good} {
			side.Texts.Value, err = s.query.Texts(ctx, side.JudgedRun, side.Lead)
			if err != nil {
				return err
			}
		}
	}
	return render(c, views.SimilarPage(s.page(c, "Run "+r.Run.ID+" compared"), view))
}

// runToCompare returns the run that the link names, which keeps a link true when closer runs arrive, or else the best match.
func (s *Server) runToCompare(c *fiber.Ctx, matches []api.Match) (api.JudgedRun, error) {
	if id := c.Query("other"); id != "" {
		return s.query.Run(c.UserContext(), id)
	}
	if len(matches) == 0 {
		return api.JudgedRun{}, nil
	}
	return matches[0].JudgedRun, nil
}

func (s *Server) deleteRunForm(c *fiber.Ctx) error {
	id, f, err := runParams(c)
	if err != nil {
		return err
	}
	if err := s.writer.DeleteRun(c.UserContext(), id); err != nil {
		return err
	}
	return c.Redirect(api.RunsURL(f.Period()), http.StatusSeeOther)
}
