package clickhouse

import (
	"context"
	"database/sql"
	"reflect"
	"strings"
)

// Scan copies the current row's columns to dest.
type Scan func(dest ...any) error

// Select reads every row into dest, a pointer to a slice of structs whose `ch` tags name the columns.
func (db *DB) Select(ctx context.Context, dest any, query string, params Params) error {
	return db.run(ctx, query, params, func(ctx context.Context, args []any) error {
		return classify(db.conn.Select(ctx, dest, query, args...))
	})
}

// Each calls row for each row in turn, and stops at its first error.
func (db *DB) Each(ctx context.Context, query string, params Params, row func(Scan) error) error {
	return db.run(ctx, query, params, func(ctx context.Context, args []any) error {
		rows, err := db.conn.Query(ctx, query, args...)
		if err != nil {
			return classify(err)
		}
		defer rows.Close()
		for rows.Next() {
			if err := row(rows.Scan); err != nil {
				return err
			}
		}
		return classify(rows.Err())
	})
}

// Get reads a query's one row into dest. With no row it returns sql.ErrNoRows.
func (db *DB) Get(ctx context.Context, query string, params Params, dest ...any) error {
	found := false
	err := db.Each(ctx, query, params, func(scan Scan) error {
		found = true
		return scan(dest...)
	})
	if err == nil && !found {
		return sql.ErrNoRows
	}
	return err
}

// Column reads a query's one column.
func Column[T any](ctx context.Context, db *DB, query string, params Params) ([]T, error) {
	var values []T
	err := db.Each(ctx, query, params, func(scan Scan) error {
		var value T
		err := scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

// Exec runs a statement that returns no rows. It counts as a write.
func (db *DB) Exec(ctx context.Context, statement string, params Params) error {
	exec := db.conn.Exec
	if db.lease != nil {
		exec = db.execFenced
	}
	return db.runAs(ctx, db.newWriteID(), statement, params, func(ctx context.Context, args []any) error {
		return db.disk.noteFailure(classify(exec(ctx, statement, args...)))
	})
}

// ExecLocal runs a statement on the tables themselves, which in a cluster means on each server.
// A Distributed table cannot delete, and it must not move a rollup's rows away from their source.
func (db *DB) ExecLocal(ctx context.Context, statement string, params Params) error {
	for _, node := range db.nodes {
		if err := node.Exec(ctx, statement, params); err != nil {
			return err
		}
	}
	return nil
}

// HasLocal reports whether a SELECT finds a row in the tables that any one server holds.
func (db *DB) HasLocal(ctx context.Context, query string, params Params) (found bool, err error) {
	for _, node := range db.nodes {
		err = node.Get(ctx, `SELECT toBool(count()) FROM (`+query+` LIMIT 1)`, params, &found)
		if err != nil || found {
			break
		}
	}
	return found, err
}

// Columns lists the columns that T's `ch` tags name, for a SELECT or an INSERT.
func Columns[T any]() string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name := field.Tag.Get("ch"); name != "" && name != "-" {
			names = append(names, "`"+name+"`")
		}
	}
	return strings.Join(names, ", ")
}
