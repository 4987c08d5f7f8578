package web

import (
	"context"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

func parseFilter(c *fiber.Ctx) (query.Filter, error) { return query.ParseFilter(queryValues(c)) }

// apiFilter returns the request's filter, resolved. With no time given it covers all time.
func (s *Server) apiFilter(c *fiber.Ctx) (query.Filter, error) {
	f, err := parseFilter(c)
	if err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f)
}

// pageFilter returns the request's filter, resolved. With no time given it covers the pages' default range.
// Under /skills/{skill} it names that skill.
func (s *Server) pageFilter(c *fiber.Ctx) (query.Filter, error) {
	f, err := parseFilter(c)
	if err == nil && c.Params("skill") != "" {
		f.Skill, err = skillParam(c)
	}
	if err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f.OrDefaultRange())
}

// skillParam returns the skill in the path. Spaces around a name mean nothing, as in a run.
func skillParam(c *fiber.Ctx) (string, error) {
	name, err := pathParam(c, "skill")
	name = strings.TrimSpace(name)
	if err == nil && name == "" {
		err = badRequest("the skill's name in the path is blank")
	}
	return name, err
}

// choices returns what the filter bar offers. A page is still of use without them, so a failure is only logged.
func (s *Server) choices(c *fiber.Ctx, f query.Filter) query.Choices {
	choices, err := s.query.Choices(c.UserContext(), f)
	if err != nil {
		s.explain(err)
	}
	return choices
}

// panels runs the queries of a page side by side.
type panels struct {
	group  safe.Group
	server *Server
	ctx    context.Context
}

func (s *Server) panels(c *fiber.Ctx) *panels {
	c.SetUserContext(query.Sharing(c.UserContext()))
	return &panels{server: s, ctx: c.UserContext()}
}

// Go calls read in the background.
func (p *panels) Go(read func()) {
	p.group.Go(func() error {
		read()
		return nil
	})
}

// Wait waits for the reads. If one panicked, Wait panics in the handler's own goroutine, where that fails only the request.
func (p *panels) Wait() {
	err := p.group.Wait()
	if err != nil {
		panic(err)
	}
}

// fetch asks a question about f in the background. Once p.Wait returns, dest has the answer or the error, which is logged.
func fetch[T any](p *panels, dest *views.Fetched[T], ask func(context.Context, query.Filter) (T, error), f query.Filter) {
	p.Go(func() {
		dest.Err = safe.Call(func() (err error) {
			dest.Value, err = ask(p.ctx, f)
			return err
		})
		if dest.Err != nil {
			p.server.explain(dest.Err)
		}
	})
}
