package query

import (
	"context"
	"fmt"
	"sync"
)

type sharedKey struct{}

// Sharing returns a context under which questions that need the same rows read them once. It is for one page, whose
// panels mostly look at the same verdicts: planning a query costs ClickHouse as much as reading a rollup does.
func Sharing(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharedKey{}, new(sync.Map))
}

func isSharing(ctx context.Context) bool { return ctx.Value(sharedKey{}) != nil }

// shared returns what read makes of a query, which no caller may change.
func shared[T any](ctx context.Context, sql string, sc scope, read func() (T, error)) (T, error) {
	reads, ok := ctx.Value(sharedKey{}).(*sync.Map)
	if !ok {
		return read()
	}
	once, _ := reads.LoadOrStore(fmt.Sprintf("%s %#v", sql, sc.params), sync.OnceValues(read))
	return once.(func() (T, error))()
}
