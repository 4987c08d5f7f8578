package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/query"
)

func (s *Server) mountErase(r router) {
	r.Delete(api.RunRoute, s.deleteRun)
	r.Delete(api.SessionRoute, s.deleteSession)
	r.Get(api.ErasureRoute, s.previewErasure, filters)
	r.Post(api.ErasureRoute, s.erase, filters)
}

func (s *Server) deleteRun(c *fiber.Ctx) error {
	id, err := pathParam(c, "id")
	if err != nil {
		return err
	}
	if err := s.writer.DeleteRun(c.UserContext(), id); err != nil {
		return err
	}
	return c.SendStatus(http.StatusNoContent)
}

func (s *Server) deleteSession(c *fiber.Ctx) error {
	id, err := pathParam(c, "id")
	if err != nil {
		return err
	}
	selection, reply, err := s.query.PlanErasure(c.UserContext(), api.Filter{Session: id, Source: api.AllSources})
	switch {
	case err != nil:
	case !reply.IsEmpty():
		err = s.writer.Erase(c.UserContext(), selection)
	case !s.query.IsErasedSession(id):
		err = fmt.Errorf("session %q: %w", id, query.ErrNotFound)
	}
	if err != nil {
		return err
	}
	return c.SendStatus(http.StatusNoContent)
}

func (s *Server) previewErasure(c *fiber.Ctx) error {
	_, reply, err := s.requestedErasure(c)
	if err != nil {
		return err
	}
	return c.JSON(reply)
}

func (s *Server) erase(c *fiber.Ctx) error {
	selection, reply, err := s.requestedErasure(c)
	if err == nil && !reply.IsEmpty() {
		err = s.writer.Erase(c.UserContext(), selection)
	}
	if err != nil {
		return err
	}
	return c.JSON(reply)
}

// requestedErasure refuses the filters by which a slip in a script would erase more than was meant.
func (s *Server) requestedErasure(c *fiber.Ctx) (erasure.Selection, api.Erasure, error) {
	f, err := s.apiFilter(c)
	if err != nil {
		return erasure.Selection{}, api.Erasure{}, err
	}
	q, narrowing := queryValues(c), f.Values()
	for _, name := range slices.Sorted(maps.Keys(q)) {
		if !narrowing.Has(name) && name != "source" && name != "tz" && name != "range" || q.Get(name) == "" {
			return erasure.Selection{}, api.Erasure{}, badRequest("parameter %.64s: %.64q picks no runs in particular", name, q.Get(name))
		}
	}
	for _, name := range []string{"source", "tz", "range"} {
		narrowing.Del(name)
	}
	switch {
	case f.Range.Duration() > 0:
		err = badRequest("parameter range: it moves as runs are erased, so give from and to")
	case len(narrowing) == 0 && f.Source != run.Eval:
		err = badRequest("say whose runs to erase with a filter, such as session=ID or attr.user=NAME")
	}
	if err != nil {
		return erasure.Selection{}, api.Erasure{}, err
	}
	if !q.Has("source") {
		f.Source = api.AllSources
	}
	return s.query.PlanErasure(c.UserContext(), f)
}
