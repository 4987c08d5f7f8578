package clickhouse

import (
	"context"
	"fmt"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Insert writes rows as one block, which is stored whole or not at all within a partition of a shard.
func Insert[T any](ctx context.Context, db *DB, table string, rows []T) error {
	return insertInBlocks(ctx, db, table, len(rows), len(rows), func(i int) *T { return &rows[i] })
}

// streamedRows is how many rows of some kilobytes each fit in a core's cache.
const streamedRows = 128

// InsertWide writes n large rows, of which a failure may leave some stored. It asks row for each in turn, and sends
// them in small blocks, which the server joins again. For one large block, the driver would spend more time on growing
// its buffers than on all the rest.
func InsertWide[T any](ctx context.Context, db *DB, table string, n int, row func(i int) *T) error {
	if db.lease != nil {
		// The next holder of the lease waits for an insert that has taken rows, which a stalled sender would never end.
		return insertInBlocks(ctx, db, table, n, n, row)
	}
	return insertInBlocks(ctx, db, table, n, streamedRows, row)
}

func insertInBlocks[T any](ctx context.Context, db *DB, table string, n, blockRows int, row func(int) *T) error {
	if n == 0 {
		return nil
	}
	ctx, release := detach(ctx)
	defer release()
	start := time.Now()
	if err := insert(ctx, db, table, n, blockRows, row); err != nil {
		return fmt.Errorf("insert into %s: %w", table, db.disk.noteFailure(classify(err)))
	}
	db.disk.noteWrite()
	if db.observeInsert != nil {
		db.observeInsert(table, n, time.Since(start))
	}
	return nil
}

func insert[T any](ctx context.Context, db *DB, table string, n, blockRows int, row func(int) *T) error {
	batch, err := db.beginInsert(ctx, table+" ("+Columns[T]()+")")
	if err != nil {
		return err
	}
	defer batch.Close()
	for i := range n {
		if i > 0 && i%blockRows == 0 {
			if err := batch.Flush(); err != nil {
				return err
			}
		}
		if err := batch.AppendStruct(row(i)); err != nil {
			return err
		}
	}
	// The server has the statement by now, so whoever takes the lease after this check finds it and ends it.
	if err := db.lease.check(ctx); err != nil {
		return err
	}
	return batch.Send()
}

func (db *DB) beginInsert(ctx context.Context, into string) (driver.Batch, error) {
	return db.conn.PrepareBatch(ch.Context(ctx, ch.WithQueryID(db.newWriteID())), "INSERT INTO "+into)
}
