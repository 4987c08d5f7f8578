package clickhouse

import (
	"context"
	"database/sql"
)

// Stall stops the renewals, as in a process that hangs.
func (db *DB) Stall() {
	db.lease.stop()
	db.lease.renewer.Wait()
}

// StalledExec calls stall between the check of the lease and the statement.
func (db *DB) StalledExec(ctx context.Context, statement string, stall func()) error {
	return db.fenced(ctx, func(conn *sql.Conn) error {
		stall()
		_, err := conn.ExecContext(ctx, statement)
		return err
	})
}

// StalledInsert calls stall between the check of the lease and the sending of a row.
func (db *DB) StalledInsert(ctx context.Context, table string, stall func()) error {
	batch, err := db.beginInsert(ctx, table)
	if err != nil {
		return err
	}
	defer batch.Close()
	if err := batch.Append("late"); err != nil {
		return err
	}
	stall()
	return batch.Send()
}
