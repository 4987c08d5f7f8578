package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Feed is a materialized view that fills a rollup. By convention it is named for the rollup, with _feed added.
type Feed struct {
	Rollup string `ch:"rollup"`
	// Select is the view's query, to be run through ExecLocal.
	Select string `ch:"as_select"`
}

// Feeds returns the schema's materialized views.
func (db *DB) Feeds(ctx context.Context) ([]Feed, error) {
	var feeds []Feed
	err := db.firstNode().Select(ctx, &feeds, `SELECT replaceRegexpOne(name, '_feed$', '') AS rollup, as_select FROM system.tables
		WHERE database = currentDatabase() AND engine = 'MaterializedView' AND endsWith(name, '_feed') ORDER BY name`, nil)
	if err != nil {
		return nil, fmt.Errorf("list rollups: %w", err)
	}
	return feeds, nil
}

// Table is a table that holds data of its own: neither a view nor a rollup.
type Table struct {
	Name string `ch:"name"`
	// Merges says that rows replace or cancel each other, so that it is read with FINAL.
	Merges bool `ch:"merges"`
}

// Tables returns the schema's tables by name, less those whose comment keeps them out of backups.
func (db *DB) Tables(ctx context.Context) ([]Table, error) {
	var tables []Table
	err := db.firstNode().Select(ctx, &tables, `SELECT name, toBool(engine != 'MergeTree') AS merges FROM system.tables
		WHERE database = currentDatabase() AND endsWith(engine, 'MergeTree') AND name != {migrations:String} AND comment != 'not backed up'
			AND concat(name, '_feed') NOT IN (SELECT name FROM system.tables WHERE database = currentDatabase())
		ORDER BY name`, Params{"migrations": migrationsTable})
	if err != nil {
		return nil, fmt.Errorf("list tables: %w", err)
	}
	return tables, nil
}

// Structure returns a table's columns with their types, as table functions take them.
func (db *DB) Structure(ctx context.Context, table string) (string, error) {
	columns, err := Column[string](ctx, db, `SELECT concat('"', name, '" ', type) FROM system.columns
		WHERE database = currentDatabase() AND table = {table:String} ORDER BY position`, Params{"table": table})
	return strings.Join(columns, ", "), err
}

// SchemaVersion returns the number of the last migration.
func (db *DB) SchemaVersion(ctx context.Context) (version int64, err error) {
	err = db.firstNode().Get(ctx, `SELECT max(version_id) FROM `+migrationsTable, nil, &version)
	return version, err
}

// firstNode is where the schema can be read, since in a cluster the database itself has only Distributed tables.
func (db *DB) firstNode() *DB { return db.nodes[0] }

// OldParts returns the parts that were replaced, and whose files are still on disk.
func (db *DB) OldParts(ctx context.Context) (map[string]bool, error) {
	old := map[string]bool{}
	for i, node := range db.nodes {
		// Only a query that names _state sees the parts that are being removed.
		parts, err := Column[string](ctx, node, `SELECT concat(table, '/', name) FROM system.parts
			WHERE database = currentDatabase() AND _state IN ('Outdated', 'Deleting')`, nil)
		if err != nil {
			return nil, fmt.Errorf("list old parts: %w", err)
		}
		for _, part := range parts {
			old[fmt.Sprint(i, "/", part)] = true
		}
	}
	return old, nil
}

// TablesWithHiddenRows names the tables whose files still hold rows that DELETE has hidden.
func (db *DB) TablesWithHiddenRows(ctx context.Context) (tables []string, err error) {
	for _, node := range db.nodes {
		own, err := Column[string](ctx, node, `SELECT DISTINCT table FROM system.parts
			WHERE database = currentDatabase() AND active AND has_lightweight_delete`, nil)
		if err != nil {
			return nil, fmt.Errorf("list the tables with hidden rows: %w", err)
		}
		tables = append(tables, own...)
	}
	slices.Sort(tables)
	return slices.Compact(tables), nil
}
