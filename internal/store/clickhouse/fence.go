package clickhouse

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"maps"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// A holder can stall at any point, also between checking its lease and sending a write. So the server itself has to keep
// such a write out. An insert is known to the server before its check, and the next holder ends it. Any other write
// goes over a connection that the server closes if the statement does not follow the check in time.

const earlierWritesPoll = 50 * time.Millisecond

func (db *DB) writePrefix() string { return "skilltriage:" + db.name + ":" }
func (db *DB) newWriteID() string  { return db.writePrefix() + rand.Text() }

// openFenced returns a pool whose connections, under a lease, the server closes when they are left idle.
func (db *DB) openFenced() *sql.DB {
	options := db.options
	// database/sql has its own pool, and the driver refuses sizes meant for the native one.
	options.MaxOpenConns, options.MaxIdleConns, options.ConnMaxLifetime = 0, 0, 0
	if db.lease != nil {
		options.Settings = maps.Clone(options.Settings)
		options.Settings["idle_connection_timeout"], options.Settings["poll_interval"] = int(db.lease.idle().Seconds()), 1
	}
	return ch.OpenDB(&options)
}

func (db *DB) execFenced(ctx context.Context, statement string, args ...any) error {
	return db.fenced(ctx, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, statement, args...)
		return err
	})
}

func (db *DB) fenced(ctx context.Context, write func(*sql.Conn) error) error {
	pool := db.openFenced()
	defer pool.Close()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The server learns of the timeout from a statement's settings. This one needs none of the write's parameters.
	first, cancel := context.WithTimeout(context.Background(), db.lease.term)
	defer cancel()
	if _, err := conn.ExecContext(first, `SELECT 1 FORMAT Null`); err != nil {
		return err
	}
	if err := db.lease.check(first); err != nil {
		return err
	}
	return write(conn)
}

// endEarlierWrites returns once no write of an earlier holder can change a table. A cancelled insert stays in the list
// for as long as its sender is silent, but takes no rows. A merge changes no answer.
func (db *DB) endEarlierWrites(ctx context.Context) error {
	const earlier = `startsWith(initial_query_id, {prefix:String})`
	params := Params{"prefix": db.writePrefix()}
	for _, server := range append([]*DB{db}, db.nodes...) {
		for ; ; time.Sleep(earlierWritesPoll) {
			var left uint64
			err := server.Get(ctx, `SELECT count() FROM system.processes WHERE `+earlier+`
				AND query_kind != 'Optimize' AND NOT (is_cancelled AND query_kind = 'Insert' AND written_rows = 0)`, params, &left)
			if err == nil && left > 0 {
				err = classify(server.conn.Exec(ctx, `KILL QUERY WHERE `+earlier+` ASYNC FORMAT Null`, ch.Named("prefix", db.writePrefix())))
			}
			if err != nil {
				return fmt.Errorf("end the writes of the lease's last holder: %w", err)
			}
			if left == 0 {
				break
			}
		}
	}
	return nil
}
