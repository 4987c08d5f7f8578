package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const (
	// restoreBytes is how much is inserted at once.
	restoreBytes = 8 << 20
	maxRowBytes  = 1 << 30
)

// ErrCannotRestore marks a restore that failed because of the file or because the database is in use.
var ErrCannotRestore = errors.New("cannot restore")

// CheckEmpty returns ErrCannotRestore if the database holds anything that a restore would mix with.
func (d *Database) CheckEmpty(ctx context.Context) error {
	tables, err := d.tables(ctx)
	if err != nil {
		return err
	}
	for _, table := range tables {
		used, err := d.db.HasLocal(ctx, `SELECT 1 FROM `+table.Name, nil)
		if err != nil {
			return err
		}
		if used && table.Name != "rejections" {
			var runs int64
			err := d.db.Get(ctx, `SELECT sum(n) FROM run_hours`, nil, &runs)
			return cmp.Or(err, fmt.Errorf("%w into a server that has data (%d runs, and rows in %s): start one on a new folder or database",
				ErrCannotRestore, runs, table.Name))
		}
	}
	return nil
}

// Discard empties every table that a restore fills.
func (d *Database) Discard(ctx context.Context) error {
	tables, err := d.tables(ctx)
	if err != nil {
		return err
	}
	feeds, err := d.db.Feeds(ctx)
	if err != nil {
		return err
	}
	for _, feed := range feeds {
		tables = append(tables, clickhouse.Table{Name: feed.Rollup})
	}
	for _, table := range tables {
		err = errors.Join(err, d.db.ExecLocal(ctx, `TRUNCATE TABLE `+table.Name, nil))
	}
	return err
}

// Restore loads a backup into an empty database, and returns its header. It calls begin once the file is known to
// be a backup, before it stores a row. After any later failure the tables hold a part of it.
func (d *Database) Restore(ctx context.Context, src io.Reader, begin func() error) (Header, error) {
	tables, err := d.tables(ctx)
	if err != nil {
		return Header{}, err
	}
	in, err := zstd.NewReader(src)
	if err != nil {
		return Header{}, err
	}
	defer in.Close()
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRowBytes)
	header, err := d.readHeader(ctx, lines)
	if err != nil {
		return Header{}, err
	}
	err = begin()
	if err == nil {
		err = d.restoreRows(ctx, lines, tables)
	}
	return header, err
}

func (d *Database) readHeader(ctx context.Context, lines *bufio.Scanner) (header Header, err error) {
	lines.Scan()
	text, ok := bytes.CutPrefix(lines.Bytes(), []byte(headerName+"\t"))
	if !ok || json.Unmarshal(text, &header) != nil {
		return header, fmt.Errorf("%w: this is not a file that `skilltriage backup` wrote", ErrCannotRestore)
	}
	schema, err := d.db.SchemaVersion(ctx)
	if err == nil && header.Schema > schema {
		err = fmt.Errorf("%w: the backup has schema %d and this release knows only %d", ErrCannotRestore, header.Schema, schema)
	}
	return header, err
}

func (d *Database) restoreRows(ctx context.Context, lines *bufio.Scanner, tables []clickhouse.Table) error {
	var table string
	var pending []byte
	for count := 0; lines.Scan(); count++ {
		name, row, _ := bytes.Cut(lines.Bytes(), []byte("\t"))
		if string(name) != table || len(pending) > restoreBytes {
			if err := d.insertJSON(ctx, table, pending); err != nil {
				return err
			}
			table, pending = string(name), pending[:0]
		}
		if table == endName && string(row) == fmt.Sprint(count) {
			return nil
		}
		if !slices.ContainsFunc(tables, func(t clickhouse.Table) bool { return t.Name == table }) {
			break
		}
		pending = append(append(pending, row...), '\n')
	}
	return errors.Join(fmt.Errorf("%w: the backup is cut short or damaged", ErrCannotRestore), lines.Err())
}

func (d *Database) insertJSON(ctx context.Context, table string, rows []byte) error {
	if len(rows) == 0 {
		return nil
	}
	// Left to itself, format() guesses the columns from the rows, and those of an earlier schema lack some.
	structure, err := d.db.Structure(ctx, table)
	if err == nil {
		err = d.db.Exec(ctx, `INSERT INTO `+table+` SELECT * FROM format(JSONEachRow, {structure:String}, {rows:String})`,
			clickhouse.Params{"structure": structure, "rows": rows})
	}
	if err != nil {
		return fmt.Errorf("restore %s: %w", table, err)
	}
	return nil
}
