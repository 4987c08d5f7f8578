package opencode

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // The driver is pure Go.

	"github.com/skilltriage/skilltriage/internal/source"
)

func isSQLite(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

const (
	tablesSQL = `SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('session', 'message', 'part')`

	// sessionsSQL lists the people's sessions that have changed since a time, themselves or in a subagent's.
	sessionsSQL = `
WITH RECURSIVE changed(id) AS (
    SELECT session_id FROM message WHERE time_updated >= ?1
    UNION SELECT session_id FROM part WHERE time_updated >= ?1
    UNION SELECT parent_id FROM session JOIN changed USING (id)
)
SELECT id, directory, version, time_created FROM session WHERE parent_id IS NULL AND id IN changed ORDER BY time_created, id`

	// messagesSQL returns the messages of a session and its subagents in the order in which they were written.
	messagesSQL = `
WITH RECURSIVE family(id) AS (SELECT ?1 UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id)
SELECT id, session_id, data FROM message WHERE session_id IN family ORDER BY time_created, id`

	partsSQL = `SELECT data FROM part WHERE message_id = ? ORDER BY id`
)

// open opens the database so that nothing is written, neither to it nor beside it.
func open(path string) (*sql.DB, error) {
	options := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(5000)"}}
	if _, err := os.Stat(path + "-wal"); err != nil {
		// With no write-ahead log, OpenCode is not running. A plain reader would make one, and leave it there.
		options.Set("immutable", "1")
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: options.Encode()}).String())
}

func readDatabase(ctx context.Context, in source.Input, out *source.Output) error {
	if in.Path == "" {
		return errors.New("this is a database, which cannot be read from standard input; name its file")
	}
	path, err := filepath.Abs(in.Path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return err
	}
	db, err := open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	// One transaction sees the database as it was at one moment, whatever OpenCode writes meanwhile.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return fmt.Errorf("open the database, which must not be compressed: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	d := &database{ctx: ctx, tx: tx, path: path, out: out}
	return d.read(max(0, in.Since.UnixMilli()))
}

type database struct {
	ctx  context.Context
	tx   *sql.Tx
	path string
	out  *source.Output
}

// each calls visit for every row of a query, once the row has been scanned into columns.
func (d *database) each(query string, arg any, columns []any, visit func() error) error {
	rows, err := d.tx.QueryContext(d.ctx, query, arg)
	if err != nil {
		return fmt.Errorf("read the database: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return fmt.Errorf("read the database: %w", err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (d *database) read(sinceMilli int64) error {
	var tables int
	if err := d.tx.QueryRowContext(d.ctx, tablesSQL).Scan(&tables); err != nil {
		return fmt.Errorf("open the database, which must not be compressed: %w", err)
	}
	if tables != 3 {
		return source.UnknownFormat("this SQLite database is not OpenCode's")
	}
	var info sessionInfo
	return d.each(sessionsSQL, sinceMilli, []any{&info.ID, &info.Directory, &info.Version, &info.Time.Created}, func() error {
		return d.readSession(info)
	})
}

func (d *database) readSession(root sessionInfo) error {
	s := newConversation(root, d.path, d.out)
	s.outputs = filepath.Join(filepath.Dir(d.path), "tool-output")
	var id, owner string
	var data []byte
	err := d.each(messagesSQL, root.ID, []any{&id, &owner, &data}, func() error {
		info, malformed := source.Parse[messageInfo](data)
		m := message{Info: info}
		if malformed != nil {
			s.Skip("messages that cannot be parsed")
		}
		m.Info.ID = id
		err := d.each(partsSQL, id, []any{&data}, func() error {
			p, malformed := source.Parse[part](data)
			m.Parts = append(m.Parts, p)
			if malformed != nil {
				s.Skip("parts of messages that cannot be parsed")
			}
			return nil
		})
		if owner == root.ID {
			owner = ""
		}
		s.take(&m, owner)
		return cmp.Or(err, s.Err())
	})
	if err != nil {
		return err
	}
	return s.Close()
}
