package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/core/erasure"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/server/postmortem"
	"github.com/skilltriage/skilltriage/internal/store"
)

func (s *Server) mountErase(_ fiber.Router, api apiRouter) {
	api.Delete("/runs/:id", s.deleteRun)
	api.Delete("/sessions/:id", s.deleteSession)
	api.Get("/erasure", s.previewErasure, filters)
	api.Post("/erasure", s.erase, filters)
}

// erasureReply says what erasing by a filter reaches.
type erasureReply struct {
	Runs int `json:"runs"`
	// Sessions go whole, and PartialSessions keep some of their turns.
	Sessions        int                `json:"sessions"`
	PartialSessions int                `json:"partial_sessions"`
	Oldest          time.Time          `json:"oldest,omitzero"`
	Newest          time.Time          `json:"newest,omitzero"`
	PendingTraces   int                `json:"pending_traces"`
	Postmortems     []erasedPostmortem `json:"postmortems"`
}

type erasedPostmortem struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

func (r erasureReply) isEmpty() bool { return r.Runs+r.PendingTraces+len(r.Postmortems) == 0 }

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
	selection, reply, err := s.planErasure(c.UserContext(), query.Filter{Session: id, Source: query.AllSources})
	switch {
	case err != nil:
	case !reply.isEmpty():
		err = s.writer.Erase(c.UserContext(), selection)
	case !s.store.IsErasedSession(id):
		err = fmt.Errorf("session %q: %w", id, store.ErrNotFound)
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
	if err == nil && !reply.isEmpty() {
		err = s.writer.Erase(c.UserContext(), selection)
	}
	if err != nil {
		return err
	}
	return c.JSON(reply)
}

// requestedErasure refuses the filters by which a slip in a script would erase more than was meant.
func (s *Server) requestedErasure(c *fiber.Ctx) (erasure.Selection, erasureReply, error) {
	f, err := s.apiFilter(c)
	if err != nil {
		return erasure.Selection{}, erasureReply{}, err
	}
	q, narrowing := queryValues(c), f.Values()
	for _, name := range slices.Sorted(maps.Keys(q)) {
		if !narrowing.Has(name) && name != "source" && name != "tz" && name != "range" || q.Get(name) == "" {
			return erasure.Selection{}, erasureReply{}, badRequest("parameter %.64s: %.64q picks no runs in particular", name, q.Get(name))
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
		return erasure.Selection{}, erasureReply{}, err
	}
	if !q.Has("source") {
		f.Source = query.AllSources
	}
	return s.planErasure(c.UserContext(), f)
}

func (s *Server) planErasure(ctx context.Context, f query.Filter) (erasure.Selection, erasureReply, error) {
	e, err := s.query.Erasable(ctx, f)
	if err != nil {
		return erasure.Selection{}, erasureReply{}, err
	}
	reply := erasureReply{
		Runs: len(e.IDs), Sessions: len(e.Sessions), PartialSessions: e.Partial, Oldest: e.Oldest.UTC(), Newest: e.Newest.UTC(),
		PendingTraces: len(e.Traces), Postmortems: []erasedPostmortem{},
	}
	named := f.NamesWho() && len(f.Attrs) == 0
	if named && len(e.Sessions) == 0 {
		e.Sessions = []run.SessionKey{run.SessionKeyOf(f.Session)}
	}
	erased := erasure.Erased{
		Run:     func(id string) bool { return e.IDs[id] },
		Session: func(thread run.SessionKey) bool { return named && thread == e.Sessions[0] },
		Touched: func(run.SessionKey) bool { return false },
		Value: func(name, value string) (bool, error) {
			return f.NamesWho() && value != "" && f.Attrs[name] == value, nil
		},
	}
	err = s.store.EachPostmortem(ctx, func(stored store.Postmortem) error {
		p, err := postmortem.Decode(stored)
		if err != nil {
			return err
		}
		if f.NamesWho() {
			if err := s.addExpiredRuns(ctx, &e, f, p.Runs); err != nil {
				return err
			}
		}
		after, err := postmortem.Erase(stored, erased)
		if after != stored {
			reply.Postmortems = append(reply.Postmortems, erasedPostmortem{stored.ID, stored.Title})
		}
		return err
	})
	return e.Selection, reply, err
}

// addExpiredRuns adds the runs that meet f and of which only a postmortem's copy is left.
func (s *Server) addExpiredRuns(ctx context.Context, e *query.Erasable, f query.Filter, frozen []postmortem.FrozenRun) error {
	for _, r := range frozen {
		if e.IDs[r.ID] || !f.FitsWho(r.Thread, r.Attributes) {
			continue
		}
		keys, err := s.store.Keys(ctx, []string{r.ID})
		if err != nil {
			return err
		}
		if len(store.SessionsOf(keys)) == 0 {
			e.IDs[r.ID], e.Runs = true, append(e.Runs, r.ID)
		}
	}
	return nil
}
