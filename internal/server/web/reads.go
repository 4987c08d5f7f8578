package web

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/views"
)

// pageReads runs the queries of a page side by side, and lets those that need the same rows share them.
type pageReads struct {
	ctx    context.Context
	group  safe.Group
	server *Server
}

func (s *Server) reads(ctx context.Context) *pageReads {
	return &pageReads{ctx: s.query.ForPage(ctx), server: s}
}

// question is the shape of most methods of query.Service.
type question[T any] = func(context.Context, api.Filter) (T, error)

// need reads something that the page cannot do without. Its error is Wait's.
func need[T any](r *pageReads, dest *T, ask question[T], f api.Filter) {
	r.group.Go(func() (err error) {
		*dest, err = ask(r.ctx, f)
		return err
	})
}

// panel reads something whose failure costs only its own panel. The error is logged, and put into dest.
func panel[T any](r *pageReads, dest *views.Fetched[T], ask question[T], f api.Filter) {
	r.group.Go(func() error {
		dest.Err = safe.Call(func() (err error) {
			dest.Value, err = ask(r.ctx, f)
			return err
		})
		if dest.Err != nil {
			r.server.explain(dest.Err)
		}
		return nil
	})
}

// choices reads what the filter bar offers. A page is still of use without that, so a failure is only logged.
func (r *pageReads) choices(dest *api.Choices, f api.Filter) {
	need(r, dest, func(ctx context.Context, f api.Filter) (api.Choices, error) {
		choices, err := r.server.query.Choices(ctx, f)
		if err != nil {
			r.server.explain(err)
		}
		return choices, nil
	}, f)
}

// Wait returns once every read has ended, with the first error of one that was needed.
func (r *pageReads) Wait() error { return r.group.Wait() }

// with turns a method that takes one more argument into a question.
func with[A, T any](ask func(context.Context, api.Filter, A) (T, error), arg A) question[T] {
	return func(ctx context.Context, f api.Filter) (T, error) { return ask(ctx, f, arg) }
}
