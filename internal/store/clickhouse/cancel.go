package clickhouse

import (
	"context"
	"crypto/rand"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// cancelGrace is how long a server has to end a statement before its connection is dropped after all.
const cancelGrace = 10 * time.Second

// run binds params and calls the driver. If ctx ends, the server is asked to end the statement. The driver would drop the
// connection in mid-packet instead, and that can make the embedded engine abort.
func (db *DB) run(ctx context.Context, sql string, params Params, call func(context.Context, []any) error) error {
	return db.runAs(ctx, rand.Text(), sql, params, call)
}

func (db *DB) runAs(ctx context.Context, id, sql string, params Params, call func(context.Context, []any) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	detached, release := detach(ctx)
	defer release()
	bound, args, err := params.bind(ch.Context(detached, ch.WithQueryID(id)), sql)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		_ = db.conn.Exec(context.Background(), `KILL QUERY WHERE query_id = {id:String} ASYNC FORMAT Null`, ch.Named("id", id))
	})()
	err = call(bound, args)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// detach returns a context that ends cancelGrace after ctx does.
func detach(ctx context.Context) (context.Context, context.CancelFunc) {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(cancelGrace, cancel) })
	return detached, func() { stop() }
}
