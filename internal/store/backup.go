package store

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

	"github.com/skilltriage/skilltriage/internal/clickhouse"
)

// A backup is lines under zstd, each a name, a tab and JSON: first backupName with a backupHeader, then each row with the
// name of its table, and last endName with the number of rows. Rows name their columns, so a later schema can read them.
const (
	backupName = "skilltriage-backup"
	endName    = "end"
	// restoreBytes is how much is inserted at once.
	restoreBytes = 8 << 20
	maxRowBytes  = 1 << 30
)

// ErrCannotRestore marks a restore that failed because of the file or because the database is in use.
var ErrCannotRestore = errors.New("cannot restore")

type backupHeader struct {
	Schema int64 `json:"schema"`
	// Checkpoint is the last write that the backup is sure to hold whole. Later ones are repaired after a restore.
	Checkpoint Seq    `json:"checkpoint"`
	Judge      uint32 `json:"judge"`
}

// backupTables orders the tables so that a backup taken during writes looks like a crash during them: what was derived
// comes before what it was derived from.
func (s *Store) backupTables(ctx context.Context) ([]clickhouse.Table, error) {
	tables, err := s.db.Tables(ctx)
	place := map[string]int{"judged": -3, "assembled": -3, "verdicts": -2, "run_index": -2, "run_keys": -2, "runs": -1, "bodies": 1}
	slices.SortStableFunc(tables, func(a, b clickhouse.Table) int { return cmp.Compare(place[a.Name], place[b.Name]) })
	// These two are about the running server, and not about its data.
	return slices.DeleteFunc(tables, func(t clickhouse.Table) bool { return t.Name == "checkpoints" || t.Name == "registries" }), err
}

// Backup writes every table to dest. Every write up to checkpoint must be whole; later ones may go on meanwhile.
func (s *Store) Backup(ctx context.Context, dest io.Writer, checkpoint Checkpoint) error {
	tables, err := s.backupTables(ctx)
	if err != nil {
		return err
	}
	schema, err := s.db.SchemaVersion(ctx)
	if err != nil {
		return err
	}
	header, err := json.Marshal(backupHeader{schema, checkpoint.Seq, checkpoint.Judge})
	if err != nil {
		return err
	}
	out, err := zstd.NewWriter(dest)
	if err != nil {
		return err
	}
	defer out.Close()
	fmt.Fprintf(out, "%s\t%s\n", backupName, header)
	rows := 0
	// A deletion begins in run_keys and reaches every table, so the keys of deleted runs are read once more at the end.
	for i, table := range append(tables, clickhouse.Table{Name: "run_keys"}) {
		sql := `SELECT formatRow('JSONEachRow', *) FROM ` + table.Name
		if i == len(tables) {
			sql += ` WHERE deleted`
		} else if table.Merges {
			sql += ` FINAL`
		}
		var row string
		err := s.db.Each(ctx, sql+` SETTINGS max_block_size = 2048`, nil, func(scan clickhouse.Scan) error {
			if err := scan(&row); err != nil {
				return err
			}
			rows++
			_, err := io.WriteString(out, table.Name+"\t"+row)
			return err
		})
		if err != nil {
			return fmt.Errorf("back up %s: %w", table.Name, err)
		}
	}
	fmt.Fprintf(out, "%s\t%d\n", endName, rows)
	return out.Close()
}

// CheckEmpty returns ErrCannotRestore if the database holds anything that a restore would mix with.
func (s *Store) CheckEmpty(ctx context.Context) error {
	tables, err := s.backupTables(ctx)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if used, err := s.isDue(ctx, removal{table.Name, "true"}, nil); err != nil {
			return err
		} else if used && table.Name != "rejections" {
			return fmt.Errorf("%w into a server that has data (in %s): start one on a new folder or database", ErrCannotRestore, table.Name)
		}
	}
	return nil
}

// Restore loads a backup into an empty database, and returns its checkpoint. If it fails, the tables are empty again.
func (s *Store) Restore(ctx context.Context, src io.Reader) (Checkpoint, error) {
	tables, err := s.backupTables(ctx)
	if err != nil {
		return Checkpoint{}, err
	}
	in, err := zstd.NewReader(src)
	if err != nil {
		return Checkpoint{}, err
	}
	defer in.Close()
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRowBytes)
	header, err := s.readBackupHeader(ctx, lines)
	if err != nil {
		return Checkpoint{}, err
	}
	if err = s.restoreRows(ctx, lines, tables); err != nil {
		for _, table := range tables {
			err = errors.Join(err, s.db.ExecLocal(ctx, `TRUNCATE TABLE `+table.Name, nil))
		}
	}
	return Checkpoint{Seq: header.Checkpoint, Judge: header.Judge}, err
}

func (s *Store) readBackupHeader(ctx context.Context, lines *bufio.Scanner) (header backupHeader, err error) {
	lines.Scan()
	text, ok := bytes.CutPrefix(lines.Bytes(), []byte(backupName+"\t"))
	if !ok || json.Unmarshal(text, &header) != nil {
		return header, fmt.Errorf("%w: this is not a file that `skilltriage backup` wrote", ErrCannotRestore)
	}
	schema, err := s.db.SchemaVersion(ctx)
	if err == nil && header.Schema > schema {
		err = fmt.Errorf("%w: the backup has schema %d and this release knows only %d", ErrCannotRestore, header.Schema, schema)
	}
	return header, err
}

func (s *Store) restoreRows(ctx context.Context, lines *bufio.Scanner, tables []clickhouse.Table) error {
	var table string
	var pending []byte
	for count := 0; lines.Scan(); count++ {
		name, row, _ := bytes.Cut(lines.Bytes(), []byte("\t"))
		if string(name) != table || len(pending) > restoreBytes {
			if err := s.insertJSON(ctx, table, pending); err != nil {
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

func (s *Store) insertJSON(ctx context.Context, table string, rows []byte) error {
	if len(rows) == 0 {
		return nil
	}
	// Left to itself, format() guesses the columns from the rows, and those of an earlier schema lack some.
	structure, err := s.db.Structure(ctx, table)
	if err == nil {
		err = s.db.Exec(ctx, `INSERT INTO `+table+` SELECT * FROM format(JSONEachRow, {structure:String}, {rows:String})`,
			clickhouse.Params{"structure": structure, "rows": rows})
	}
	if err != nil {
		return fmt.Errorf("restore %s: %w", table, err)
	}
	return nil
}
