// Package backup is the format of a backup, and the reading and writing of one.
//
// A backup is lines under zstd, each a name, a tab and JSON. The first has headerName and a Header. Then comes each row
// under the name of its table, and last endName with the number of rows. Rows name their columns, so a later schema can
// read them.
package backup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const (
	headerName = "skilltriage-backup"
	endName    = "end"
)

// Database is a database to back up, or to restore into.
type Database struct{ db *clickhouse.DB }

// New returns db as a Database.
func New(db *clickhouse.DB) *Database { return &Database{db} }

// Header is the first line of a backup.
type Header struct {
	Schema int64 `json:"schema"`
	// Checkpoint is the last write that the backup is sure to hold whole. Later ones are repaired after a restore.
	Checkpoint uint64 `json:"checkpoint"`
	// Judge is the triage.Version that made its verdicts.
	Judge uint32 `json:"judge"`
}

// tables orders the tables so that a backup taken during writes looks like a crash during them: what was derived
// comes before what it was derived from, and an erasure after all that it reaches.
func (d *Database) tables(ctx context.Context) ([]clickhouse.Table, error) {
	tables, err := d.db.Tables(ctx)
	place := map[string]int{"judged": -3, "assembled": -3, "verdicts": -2, "run_index": -2, "run_keys": -2, "runs": -1, "bodies": 1, "erasures": 2}
	slices.SortStableFunc(tables, func(a, b clickhouse.Table) int { return cmp.Compare(place[a.Name], place[b.Name]) })
	// These two are about the running server, and not about its data.
	return slices.DeleteFunc(tables, func(t clickhouse.Table) bool { return t.Name == "checkpoints" || t.Name == "registries" }), err
}

// Start is the state of the database when a backup begins.
type Start struct {
	// Checkpoint and Judge go into the Header.
	Checkpoint uint64
	Judge      uint32
	// Now is the time, and TextCutoff the one before which text has expired.
	Now, TextCutoff time.Time
}

// Write writes every table to dest, less the text that has expired.
// Every write up to the checkpoint must be whole; later ones may go on meanwhile, except while writes is locked.
func (d *Database) Write(ctx context.Context, dest io.Writer, start Start, writes sync.Locker) error {
	tables, err := d.tables(ctx)
	if err != nil {
		return err
	}
	schema, err := d.db.SchemaVersion(ctx)
	if err != nil {
		return err
	}
	header, err := json.Marshal(Header{schema, start.Checkpoint, start.Judge})
	if err != nil {
		return err
	}
	out, err := zstd.NewWriter(dest)
	if err != nil {
		return err
	}
	defer out.Close()
	fmt.Fprintf(out, "%s\t%s\n", headerName, header)
	lines := dump{db: d.db, params: clickhouse.Params{"text": start.TextCutoff, "checkpoint": start.Checkpoint, "began": start.Now}}
	for _, table := range tables {
		err := lines.write(ctx, out, table, `true`)
		if err == nil && table.Name == "texts" {
			err = lines.writeResent(ctx, out, writes)
		}
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "%s\t%d\n", endName, lines.rows)
	return out.Close()
}

// dump writes the lines of a backup, and counts them.
type dump struct {
	db     *clickhouse.DB
	params clickhouse.Params
	rows   int
}

func (d *dump) write(ctx context.Context, out io.Writer, table clickhouse.Table, where string) error {
	sql := `SELECT formatRow('JSONEachRow', *) FROM (` + unexpired(table) + `) WHERE ` + where + ` SETTINGS max_block_size = 2048`
	var row string
	err := d.db.Each(ctx, sql, d.params, func(scan clickhouse.Scan) error {
		if err := scan(&row); err != nil {
			return err
		}
		d.rows++
		_, err := io.WriteString(out, table.Name+"\t"+row)
		return err
	})
	if err != nil {
		return fmt.Errorf("back up %s: %w", table.Name, err)
	}
	return nil
}

// writeResent adds the runs that were replaced since the backup began, which may have been read with another copy's
// text. They are few, and are read between two writes.
func (d *dump) writeResent(ctx context.Context, out io.Writer, writes sync.Locker) error {
	const resent = `seq > {checkpoint:UInt64} AND received <= {began:DateTime64(3, 'UTC')}`
	var lines bytes.Buffer
	read := func() error {
		writes.Lock()
		defer writes.Unlock()
		return errors.Join(d.write(ctx, &lines, clickhouse.Table{Name: "runs"}, resent), d.write(ctx, &lines, clickhouse.Table{Name: "texts"}, resent))
	}
	if err := read(); err != nil {
		return err
	}
	_, err := lines.WriteTo(out)
	return err
}

// unexpired selects the rows of a table as a sweep at the time {text} would leave them.
func unexpired(table clickhouse.Table) string {
	const oldText = `received < {text:DateTime('UTC')}`
	from := ` FROM ` + table.Name
	if table.Merges {
		from += ` FINAL`
	}
	switch table.Name {
	case "texts", "spans":
		return `SELECT *` + from + ` WHERE NOT ` + oldText
	case "bodies":
		return `SELECT *` + from + ` WHERE NOT (personal AND ` + oldText + `)`
	case "rejections":
		return `SELECT * REPLACE (if(` + oldText + `, '', reason) AS reason)` + from
	}
	return `SELECT *` + from
}
