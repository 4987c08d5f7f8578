package clickhouse

import (
	"context"
	"fmt"

	"github.com/pressly/goose/v3"

	"github.com/skilltriage/skilltriage/schema"
)

// Migrate brings the schema up to date. It refuses one that a later release has migrated.
func (db *DB) Migrate(ctx context.Context) error {
	if db.cluster == "" {
		return db.migrateNode(ctx)
	}
	for _, node := range db.nodes {
		if err := node.migrateNode(ctx); err != nil {
			return fmt.Errorf("%s: %w", node.options.Addr[0], err)
		}
	}
	return db.createDistributed(ctx, db.cluster)
}

func (db *DB) migrateNode(ctx context.Context) error {
	conn := db.openFenced()
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectClickHouse, conn, schema.Migrations, goose.WithTableName(migrationsTable))
	if err != nil {
		return err
	}
	current, target, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", classify(err))
	}
	if current > target {
		return fmt.Errorf("the database has schema %d and this release knows only %d: run a later skilltriage", current, target)
	}
	if err := db.lease.check(ctx); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", classify(err))
	}
	return db.pinTableSettings(ctx)
}

const migrationsTable = "migrations"
